CPPFLAGS += -MMD

program: main.o sum.o
	$(CXX) $^ -o $@

-include *.d
