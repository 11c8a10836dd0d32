__declspec(selectany) int once = 4;
int replaced(void) { return 2; }
