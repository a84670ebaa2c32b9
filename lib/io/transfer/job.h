#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <mutex>

#include <odps/io/transfer.h>

#include "io/transfer/target_table.h"
#include "tunnel/table_channel.h"

namespace odps::io {

using Clock = std::chrono::steady_clock;

/// Time that is summed over threads.
class Stopwatch {
public:
    class Lap {
    public:
        explicit Lap(Stopwatch& watch) : watch_{watch} {}
        Lap(const Lap&) = delete;
        Lap& operator=(const Lap&) = delete;
        ~Lap() { watch_.add(Clock::now() - start_); }

    private:
        Stopwatch& watch_;
        Clock::time_point start_ = Clock::now();
    };

    void add(Clock::duration time) noexcept { ticks_ += time.count(); }
    [[nodiscard]] Clock::duration total() const noexcept { return Clock::duration{ticks_}; }

private:
    std::atomic<Clock::rep> ticks_ = 0;
};

/// What an upload and a download share: the table, the threads, the bandwidth cap and the figures.
/// Thread-safe.
class Job {
public:
    Job(const tunnel::TableTunnel& tableTunnel, const Target& target,
        TransferOptions transferOptions, bool acceptsInstance = false);

    [[nodiscard]] Format formatOf(const std::string& location) const;
    [[nodiscard]] const Registry& registry() const noexcept { return *options.registry; }
    [[nodiscard]] const Target& target() const noexcept { return table.target(); }

    /// Calls `work` on up to `most` threads, and waits for them. The first exception stops the
    /// job, and is thrown here.
    void runThreads(std::size_t most, const std::function<void()>& work);
    /// The same, calling `work` once with each index below `count`.
    void forEach(std::size_t count, const std::function<void(std::size_t)>& work);
    [[nodiscard]] std::stop_token stopToken() const noexcept { return stop_.token(); }
    /// @throws CancelledException
    void checkStop() const;

    /// For one session: it counts the session's work, and pauses it for the bandwidth cap.
    tunnel::ProgressCallback watchSession();
    void addRows(std::uint64_t count);
    void addFileBytes(std::uint64_t count) { fileBytes_ += count; }
    /// For bytes that will be read again. The progress is reported.
    void takeBackFileBytes(std::uint64_t count);
    /// Progress is measured in rows or in file bytes, once their total is known.
    void expectRows(std::uint64_t count) { expectedRows_ += count; }
    void expectFileBytes(std::uint64_t count) { expectedBytes_ += count; }
    /// Counts toward progress what an earlier run has loaded.
    void passOver(std::uint64_t fileBytes) { passedBytes_ += fileBytes; }

    /// A report with the figures that the job itself keeps.
    [[nodiscard]] TransferReport report() const;

private:
    const Clock::time_point start_ = Clock::now();

public:
    const tunnel::TableTunnel tunnel;
    /// With a registry, a number of threads and a time zone filled in.
    const TransferOptions options;
    const TargetTable table;
    ExecutionContext context;
    /// All of the threads' work, and the parts of it that are not parsing.
    Stopwatch busy;
    Stopwatch network;
    Stopwatch disk;

private:
    void pace(std::uint64_t networkBytes);

    tunnel::LinkedStop stop_;
    std::atomic<std::uint64_t> rows_ = 0;
    std::atomic<std::uint64_t> fileBytes_ = 0;
    std::atomic<std::uint64_t> passedBytes_ = 0;
    std::atomic<std::uint64_t> networkBytes_ = 0;
    std::atomic<std::uint64_t> expectedRows_ = 0;
    std::atomic<std::uint64_t> expectedBytes_ = 0;
    std::mutex progressMutex_;
    std::mutex paceMutex_;
    Clock::time_point paidUntil_ = start_;
};

/// How many rows a thread handles between its reports of progress.
constexpr std::uint64_t kRowsPerReport = 4096;

}  // namespace odps::io
