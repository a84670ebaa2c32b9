#pragma once

#include <chrono>
#include <functional>
#include <mutex>
#include <string>

#include <odps/io/transfer.h>

namespace odps::command {

/// Standard error, where messages and progress go. Thread-safe.
class Console {
public:
    Console();

    /// Writes a line, in place of the progress bar if there is one.
    void say(const std::string& message);
    /// Also gives each line to `log`, until it is replaced.
    void setLog(std::function<void(const std::string&)> log);

    void startProgress();
    /// A bar on a terminal, and elsewhere a line every five seconds.
    void showProgress(const io::Progress& progress);

private:
    using Clock = std::chrono::steady_clock;

    std::mutex mutex_;
    std::function<void(const std::string&)> log_;
    bool isTerminal_;
    bool barIsShown_ = false;
    Clock::time_point start_;
    Clock::time_point lastShown_;
};

Console& console();

/// Writes to standard output.
/// @throws io::IoException if that fails, as on a full disk.
void printData(std::string_view text);

/// For people. `verb` is such as "Uploaded".
std::string describe(const io::TransferReport& report, const std::string& verb);
/// One line of JSON. `error` is empty after a success.
std::string toJson(const io::TransferReport& report, const std::string& session,
                   const std::string& error);

}  // namespace odps::command
