// Stands for the HIP runtime that a Python wheel brings. Only its file's name matters.

extern "C" int second_runtime_version() { return 0; }
