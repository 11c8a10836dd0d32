// Everyday C++, on the text of a file. Prints each workload's name, seconds and result.
#define FMT_HEADER_ONLY
#include <algorithm>
#include <chrono>
#include <deque>
#include <fmt/format.h>
#include <fstream>
#include <functional>
#include <map>
#include <memory>
#include <nlohmann/json.hpp>
#include <numeric>
#include <queue>
#include <random>
#include <ranges>
#include <regex>
#include <sstream>
#include <unordered_map>
#include <variant>

using namespace std;

static vector<string> lines(const string &text, size_t most) {
    istringstream input(text);
    vector<string> found;
    for (string line; found.size() < most && getline(input, line);)
        found.push_back(line);
    return found;
}

size_t json(const string &text) {
    nlohmann::json records;
    int number = 0;
    for (auto &line : lines(text, 30000)) {
        records.push_back({{"number", number}, {"share", number / 7.0}, {"line", line}, {"list", {number, true, nullptr}}});
        number++;
    }
    auto printed = records.dump(2, ' ', false, nlohmann::json::error_handler_t::replace);
    return nlohmann::json::parse(printed).size() + printed.size();
}

size_t formatting(const string &) {
    string table;
    for (int row = 0; row < 400000; row++)
        fmt::format_to(back_inserter(table), "{:>8} {:x} {:.3f} {} {}\n", row, row * 77, row / 3.0, "ab", row / 9.0);
    return table.size();
}

size_t patterns(const string &text) {
    regex declaration(R"((\w+)\s*\*+(\w+)[,;)])");
    return ranges::count_if(lines(text, 25000), [&](auto &line) { return regex_search(line, declaration); });
}

size_t hash_map(const string &text) {
    unordered_map<string, int> counts;
    string word;
    for (unsigned char letter : text) {
        if (isalnum(letter)) {
            word += letter;
        } else if (!word.empty()) {
            counts[word]++;
            word.clear();
        }
    }
    return counts.size();
}

size_t tree(const string &) {
    map<int, int> entries;
    mt19937 random;
    for (int step = 0; step < 600000; step++) {
        int key = random() % 30000;
        if (step % 3)
            entries[key] = step;
        else
            entries.erase(key);
    }
    return entries.size();
}

size_t sorting(const string &text) {
    vector<uint64_t> unstable(700000);
    ranges::generate(unstable, mt19937_64{});
    auto stable = unstable;
    sort(unstable.begin(), unstable.end());
    stable_sort(stable.begin(), stable.end(), [](auto x, auto y) { return x % 1000 < y % 1000; });
    auto sorted = lines(text, 100000);
    ranges::sort(sorted);
    return unstable[5] ^ stable[7] ^ sorted[90000].size();
}

struct Point {
    double x, y, z;
    Point operator-(Point other) const { return {x - other.x, y - other.y, z - other.z}; }
    Point operator*(double factor) const { return {x * factor, y * factor, z * factor}; }
    double dot(Point other) const { return x * other.x + y * other.y + z * other.z; }
};

struct Shape {
    virtual optional<double> hit(Point origin, Point direction) const = 0;
    virtual ~Shape() = default;
};

struct Ball : Shape {
    Point centre;
    double radius;
    Ball(Point centre, double radius) : centre(centre), radius(radius) {}
    optional<double> hit(Point origin, Point direction) const override {
        Point offset = origin - centre;
        double along = offset.dot(direction), room = along * along - offset.dot(offset) + radius * radius;
        return room < 0 ? optional<double>() : -along - sqrt(room);
    }
};

struct Floor : Shape {
    Point normal{0, 1, 0};
    optional<double> hit(Point origin, Point direction) const override {
        double slope = normal.dot(direction);
        return slope > -1e-6 ? optional<double>() : -(normal.dot(origin) + 3) / slope;
    }
};

size_t rays(const string &) {
    vector<unique_ptr<Shape>> scene;
    for (int index = 0; index < 40; index++)
        scene.push_back(make_unique<Ball>(Point{index - 20.0, index % 5 - 2.0, 20}, 1));
    scene.push_back(make_unique<Floor>());
    double total = 0;
    for (int y = 0; y < 800; y++) {
        for (int x = 0; x < 800; x++) {
            Point direction{x / 400.0 - 1, y / 400.0 - 1, 1};
            direction = direction * (1 / sqrt(direction.dot(direction)));
            double nearest = 100;
            for (auto &shape : scene)
                if (auto distance = shape->hit({}, direction))
                    nearest = min(nearest, *distance);
            total += nearest;
        }
    }
    return total;
}

size_t shortest_paths(const string &) {
    using Way = pair<int, int>;
    const int nodes = 20000;
    mt19937 random;
    vector<vector<Way>> graph(nodes);
    for (auto &edges : graph)
        for (int index = 0; index < 6; index++)
            edges.push_back({int(random() % 100), int(random() % nodes)});
    size_t total = 0;
    for (int start = 0; start < 20; start++) {
        vector<int> distances(nodes, 1e9);
        priority_queue<Way, vector<Way>, greater<>> nearest;
        for (nearest.push({0, start}); !nearest.empty();) {
            auto [distance, node] = nearest.top();
            nearest.pop();
            if (distance >= distances[node])
                continue;
            distances[node] = distance;
            for (auto [length, to] : graph[node])
                if (distance + length < distances[to])
                    nearest.push({distance + length, to});
        }
        total += accumulate(distances.begin(), distances.end(), size_t{});
    }
    return total;
}

size_t variants(const string &) {
    using Item = variant<int, double, string, shared_ptr<int>>;
    deque<Item> items;
    size_t total = 0;
    function<void(const Item &)> weigh = [&](const Item &item) {
        total += visit([](auto &value) { return sizeof value; }, item);
    };
    for (int step = 0; step < 6000000; step++) {
        switch (step * 7 % 11) {
        case 0: items.push_back(make_shared<int>(step)); break;
        case 1:
        case 2: items.push_back(string("abc")); break;
        case 3: items.push_front(step * 0.5); break;
        default: items.push_back(step);
        }
        if (items.size() > 100) {
            weigh(items.front());
            items.pop_front();
        }
    }
    return total;
}

size_t iterators(const string &) {
    vector<bool> is_prime(5000000, true);
    for (size_t factor = 2; factor < is_prime.size(); factor++)
        if (is_prime[factor])
            for (size_t multiple = 2 * factor; multiple < is_prime.size(); multiple += factor)
                is_prime[multiple] = false;
    size_t total = count(is_prime.begin(), is_prime.end(), true);
    vector<unsigned> numbers(100000);
    iota(numbers.begin(), numbers.end(), 0);
    for (int key = 0; key < 400; key++) {
        auto kept = numbers | views::filter([&](int x) { return (x ^ key) % 3; });
        for (int number : kept | views::transform([](int x) { return x * 3; }))
            total += number;
        total += inner_product(numbers.begin(), numbers.end(), numbers.rbegin(), 0u);
    }
    return total;
}

static void run(const char *name, size_t (*volatile workload)(const string &), const string &text) {
    auto start = chrono::steady_clock::now();
    size_t result = workload(text);
    printf("%s %f %zu\n", name, chrono::duration<double>(chrono::steady_clock::now() - start).count(), result);
}

int main(int, char **arguments) {
    stringstream file;
    file << ifstream(arguments[1]).rdbuf();
    string text = file.str();
#define RUN(workload) run(#workload, workload, text)
    RUN(json), RUN(formatting), RUN(patterns), RUN(hash_map), RUN(tree);
    RUN(sorting), RUN(rays), RUN(shortest_paths), RUN(variants), RUN(iterators);
}
