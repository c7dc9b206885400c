// SHOAL_TRACE and SHOAL_LOG.

#include "runtime/harness.hpp"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#include <nlohmann/json.hpp>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <set>

namespace shoal::test {
namespace {

using Json = nlohmann::json;

/// Sets SHOAL_TRACE for the process.
class TraceFile {
 public:
  explicit TraceFile(const std::string& suffix = "")
      : path_(testing::TempDir() + "shoal-" + std::to_string(getpid()) + suffix + ".json") {
    setenv("SHOAL_TRACE", (testing::TempDir() + "shoal-%p.json").c_str(), 1);
  }
  TraceFile(const TraceFile&) = delete;
  TraceFile& operator=(const TraceFile&) = delete;
  ~TraceFile() { std::remove(path_.c_str()); }

  [[nodiscard]] const std::string& path() const { return path_; }

  /// Those of one phase. It throws unless the file is valid JSON.
  [[nodiscard]] std::vector<Json> events(const char* phase) const {
    std::vector<Json> found;
    const Json trace = Json::parse(std::ifstream{path_});
    for (const Json& event : trace.at("traceEvents")) {
      if (event.at("ph") == phase) {
        found.push_back(event);
      }
    }
    return found;
  }

  /// The latest name of a slice's process and track.
  [[nodiscard]] std::string place_of(const Json& slice) const {
    std::map<Json, std::string> names;
    for (const Json& event : events("M")) {
      names[event.at(event.at("name") == "thread_name" ? "tid" : "pid")] =
          event.at("args").at("name");
    }
    return names.at(slice.at("pid")) + " / " + names.at(slice.at("tid"));
  }

 private:
  std::string path_;
};

TEST(Traces, HaveATrackForEachLaneAndASliceForEachOperation) {
  in_fresh_process([] {
    const TraceFile file;
    for (const char* name : {"cpu:0", "sim:1"}) {
      Queue queue{Device::open(name)};
      queue.set_name("work");
      Buffer<double> x = filled(queue, 300, 1);
      const auto a = col_major(x.data(), 5, 5);
      queue.fork(2);
      queue.revolve();
      gemm(queue, 1, a, a, 0, strided(col_major(x.data() + 100, 5, 5), 25, 4));
      queue.join();
      queue.sync();

      const auto slices = file.events("X");
      const Json& fill = slices.at(slices.size() - 2);
      const Json& product = slices.back();
      EXPECT_EQ(file.place_of(fill), name + std::string{" / work"});
      EXPECT_EQ(file.place_of(product), name + std::string{" / work, lane 1"});
      EXPECT_EQ(product.at("name"), "gemm");
      EXPECT_GE(product.at("ts").get<double>() + 1e-3,
                fill.at("ts").get<double>() + fill.at("dur").get<double>());
      const Json& args = product.at("args");
      EXPECT_EQ(args.at("shapes"), "double m=5 n=5 k=5");
      EXPECT_EQ(args.at("flops"), 1000);
      EXPECT_TRUE(mentions(args.at("kernel").get<std::string>(), {queue.device().info().kernels}));
      EXPECT_TRUE(mentions(args.at("source").get<std::string>(), {"diagnostics_test.cpp:"}));
      EXPECT_EQ(file.events("C").back().at("args").at("bytes"), 2400);
    }
    EXPECT_EQ(file.events("C").back().at("args").at("bytes"), 0);
  });
}

TEST(Traces, StayValidWhateverANameHolds) {
  in_fresh_process([] {
    const TraceFile file;
    Queue queue{Device::host()};
    EXPECT_TRUE(file.events("X").empty());
    std::string every_byte;
    for (int byte = 255; byte > 0; --byte) {
      every_byte += static_cast<char>(byte);
    }
    for (const std::string& name : {std::string{"\"}]}\\\n\t%s{0} é 行列"}, every_byte}) {
      queue.set_name(name);
      queue.run(name, on_host([](HostContext&) {}));
      queue.sync();
      const Json slice = file.events("X").back();
      const std::string valid_part = name == every_byte ? name.substr(128) : name;
      EXPECT_TRUE(slice.at("name").get<std::string>().ends_with(valid_part));
      EXPECT_TRUE(file.place_of(slice).ends_with(valid_part));
    }
  });
}

TEST(Traces, LoseNothingToOtherThreads) {
  in_fresh_process([] {
    const TraceFile file;
    on_threads(4, [](int) {
      Queue queue{Device::host()};
      for (int i = 0; i < 50; ++i) {
        queue.call([] {});
      }
    });
    std::multiset<Json> tracks;
    for (const Json& slice : file.events("X")) {
      tracks.insert(slice.at("tid"));
    }
    EXPECT_EQ(tracks.size(), 200U);
    EXPECT_EQ(tracks.count(*tracks.begin()), 50U);
  });
}

TEST(Traces, AreNotWrittenByAForkedChild) {
  in_fresh_process([] {
    const TraceFile file;
    Queue queue{Device::host(), Mode::immediate};
    const pid_t child = fork_process();
    queue.call([] {});
    if (child == 0) {
      _exit(0);
    }
    waitpid(child, nullptr, 0);
    EXPECT_EQ(file.events("X").size(), 1U);
  });
}

// The next test also starts this one as a program of its own.
TEST(Traces, DoNotChangeWhatRuns) {
  Queue queue{Device::host(), Mode::immediate};
  int calls = 0;
  for (int i = 0; i < 3; ++i) {
    queue.call([&] { ++calls; });
  }
  EXPECT_EQ(calls, 3);
}

TEST(Traces, OfAProgramThatInheritsTheVariableGoToAFileOfTheirOwn) {
  in_fresh_process([] {
    const TraceFile file;
    setenv("SHOAL_TRACE", file.path().c_str(), 1);
    Queue queue{Device::host(), Mode::immediate};
    queue.call([] {});
    const pid_t child = fork_process();
    if (child == 0) {
      execl("/proc/self/exe", "child", "--gtest_filter=Traces.DoNotChangeWhatRuns", nullptr);
      _exit(1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
    queue.call([] {});
    EXPECT_EQ(file.events("X").size(), 2U);
    const TraceFile beside{"-" + std::to_string(child)};
    EXPECT_EQ(beside.events("X").size(), 3U);
  });
}

// A full disk cuts a write short in the same way. The limits fall before, in and behind the closing
// brackets, and in later events.
TEST(Traces, StayValidWhenTheFileCannotGrow) {
  for (const int room : {-10, -4, -2, 0, 1, 50, 1000}) {
    in_fresh_process(
        [=] {
          const TraceFile file;
          Queue queue{Device::host(), Mode::immediate};
          for (int i = 0; i < 10; ++i) {  // the limit also holds for the captured stderr
            queue.call([] {});
          }
          rlimit old{};
          getrlimit(RLIMIT_FSIZE, &old);
          const rlimit limit{std::filesystem::file_size(file.path()) + room, old.rlim_max};
          setrlimit(RLIMIT_FSIZE, &limit);
          for (int i = 0; i < 20; ++i) {
            queue.call([] {});
          }
          setrlimit(RLIMIT_FSIZE, &old);
          EXPECT_EQ(file.events("X").size() > 10, room == 1000);
        },
        "the trace ends here");
  }
}

TEST(Traces, ThatCannotBeWrittenAreAnError) {
  in_fresh_process([] {
    for (const char* path : {"/no/such/folder/trace.json", "/", "/dev/full"}) {
      setenv("SHOAL_TRACE", path, 1);
      EXPECT_TRUE(refused([] { Device::host(); }, {"SHOAL_TRACE", path}));
    }
  });
}

void log_at(const char* level, const char* expected) {
  in_fresh_process(
      [=] {
        setenv("SHOAL_LOG", level, 1);
        Queue queue{Device::open("reference")};
        queue.set_name("two\nlines");
        double x = 1;
        scale(queue, 2, &x, 1);
        scale(queue, 2, &x, 1);
        EXPECT_EQ(Device::count(DeviceType::metal) + Device::count(DeviceType::metal), 0);
      },
      expected);
}

TEST(Logs, ExplainLoadingAndEachNewRoute) {
  log_at("INFO",
         "^shoal: reference is loaded, with 1 device\n"
         "shoal: opened reference:0: [^\n]*\n"
         "shoal: reference:0: gemm of 1 x double m=1 n=1 k=0 on two.x0alines runs as: plain loops "
         "[^\n]*harness.cpp[^\n]*\n"
         "shoal: metal is absent: [^\n]*\n$");
}

TEST(Logs, ListEveryCallWhenDebugging) { log_at("debug", "gemm of[^\n]*\n[^\n]*gemm of"); }

TEST(Logs, AreSilentWhenOff) { log_at("0", "^$"); }

TEST(Logs, SayWhatIsAccepted) {
  in_fresh_process([] {
    setenv("SHOAL_LOG", "loud", 1);
    EXPECT_TRUE(refused([] { Device::host(); }, {"SHOAL_LOG", "loud", "info", "debug"}));
  });
}

}  // namespace
}  // namespace shoal::test
