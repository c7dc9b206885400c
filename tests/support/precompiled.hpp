// What most tests read of other projects. It is compiled once for the tests, and once for
// clang-tidy. A source still includes what it uses, since only g++ gets this header.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <chrono>
#include <complex>
#include <condition_variable>
#include <deque>
#include <filesystem>
#include <fstream>
#include <future>
#include <numeric>
#include <random>
#include <span>
#include <thread>
