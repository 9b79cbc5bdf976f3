// Connects a game's own C++ to modelcheck. Copy this one header into your
// project: it needs C++20 and its standard library, and neither exceptions nor RTTI.
//
//   modelcheck::Driver driver;
//   driver.rule("drive", [](modelcheck::Call& call) { ...read inputs, call the game, give outputs... });
//   return driver.serve();
//
// docs/conformance.md lists each rule's operations and fields. Log, at the end,
// writes the logs that docs/audit.md describes.
#pragma once

#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <iostream>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace modelcheck {

// Fields builds one JSON object. A value is a bool, an integer, a double, a
// string, a std::array of those, or another Fields.
class Fields {
public:
    template <class T>
    Fields& add(std::string_view name, const T& value) {
        if (!members_.empty()) members_ += ',';
        write(name);
        members_ += ':';
        write(value);
        return *this;
    }

    // add with no name takes over all the members of another object.
    Fields& add(const Fields& more) {
        if (!members_.empty() && !more.members_.empty()) members_ += ',';
        members_ += more.members_;
        return *this;
    }

    std::string json() const { return '{' + members_ + '}'; }

private:
    void write(const Fields& object) { members_ += object.json(); }

    void write(std::string_view text) {
        members_ += '"';
        for (const char c : text) {
            if (c == '"' || c == '\\' || static_cast<unsigned char>(c) < 0x20) {
                char escaped[8];
                std::snprintf(escaped, sizeof escaped, "\\u%04x", static_cast<unsigned>(c));
                members_ += escaped;
            } else {
                members_ += c;
            }
        }
        members_ += '"';
    }

    // to_chars gives the shortest digits that read back exactly, in any locale.
    template <class T>
        requires std::is_arithmetic_v<T>
    void write(T value) {
        if constexpr (std::is_same_v<T, bool>) {
            members_ += value ? "true" : "false";
        } else if constexpr (std::is_same_v<T, float>) {
            write(static_cast<double>(value));
        } else {
            if constexpr (std::is_floating_point_v<T>) {
                if (std::isnan(value)) return write("NaN");
                if (std::isinf(value)) return write(value > 0 ? "Inf" : "-Inf");
            }
            char digits[48];
            members_.append(digits, std::to_chars(digits, digits + sizeof digits, value).ptr);
        }
    }

    template <class T, std::size_t N>
    void write(const std::array<T, N>& items) {
        members_ += '[';
        for (std::size_t i = 0; i < N; ++i) {
            if (i > 0) members_ += ',';
            write(items[i]);
        }
        members_ += ']';
    }

    std::string members_;
};

// record returns one line of a call file, for `modelcheck conform --calls`.
inline std::string record(std::string_view rule, std::string_view op, const Fields& in, const Fields& out) {
    return Fields().add("rule", rule).add("op", op).add("in", in).add("out", out).json();
}

// Call is one request from modelcheck, and the answer so far. Asking for an
// input that the call lacks ends the program with a message that names it.
class Call {
public:
    // A request is shallow and its strings have no escapes, so cutting it at
    // the punctuation is enough.
    explicit Call(std::string_view line) {
        constexpr std::string_view punctuation = "{}[]:,\" \t\r";
        std::string section, name;
        int depth = 0;
        for (std::size_t at = 0; at < line.size();) {
            if (punctuation.find(line[at]) != punctuation.npos) {
                depth += (line[at] == '{') - (line[at] == '}');
                ++at;
                continue;
            }
            const std::string word(line.substr(at, line.find_first_of(punctuation, at) - at));
            at += word.size();
            const std::size_t next = line.find_first_not_of("\" \t", at);
            if (next != line.npos && line[next] == ':') (depth == 1 ? section : name) = word;
            else if (section == "rule") rule_ = word;
            else if (section == "op") op_ = word;
            else if (section == "in") in_[name].push_back(word);
        }
    }

    const std::string& rule() const { return rule_; }
    bool is(std::string_view op) const { return op_ == op; }

    bool flag(const std::string& name) const { return words(name, 1)[0] == "true"; }
    int integer(const std::string& name) const { return static_cast<int>(number(name)); }
    double number(const std::string& name) const { return numbers<1>(name)[0]; }

    template <std::size_t N>
    std::array<double, N> numbers(const std::string& name) const {
        std::array<double, N> values{};
        for (std::size_t i = 0; i < N; ++i) values[i] = parse(words(name, N)[i]);
        return values;
    }

    // out adds one field to the answer.
    template <class T>
    Call& out(std::string_view name, const T& value) {
        out_.add(name, value);
        return *this;
    }

    std::string answer() const { return Fields().add("rule", rule_).add("op", op_).add("out", out_).json(); }

private:
    const std::vector<std::string>& words(const std::string& name, std::size_t count) const {
        const auto found = in_.find(name);
        if (found == in_.end() || found->second.size() != count) {
            std::cerr << rule_ << '.' << op_ << " has no input \"" << name << "\" of " << count << " value(s)\n";
            std::exit(EXIT_FAILURE);
        }
        return found->second;
    }

    // Both functions also read NaN, Inf and -Inf.
    static double parse(const std::string& word) {
#if defined(__cpp_lib_to_chars)
        double value = 0;
        std::from_chars(word.data(), word.data() + word.size(), value);
        return value;
#else
        return std::strtod(word.c_str(), nullptr);  // needs the "C" locale
#endif
    }

    std::string rule_, op_;
    std::map<std::string, std::vector<std::string>> in_;
    Fields out_;
};

// Driver answers `modelcheck conform -- COMMAND`. A rule that was not
// registered is reported as untested.
class Driver {
public:
    void rule(const std::string& name, std::function<void(Call&)> handler) { rules_[name] = std::move(handler); }

    // serve answers requests until they end, and returns an exit code for main.
    // Nothing else may write to `answers` meanwhile: log to std::cerr.
    int serve(std::istream& requests = std::cin, std::ostream& answers = std::cout) const {
        for (std::string line; std::getline(requests, line);) {
            if (line.find('{') == line.npos) continue;
            Call call(line);
            const auto found = rules_.find(call.rule());
            if (found == rules_.end()) {
                answers << R"({"unsupported":true})" << std::endl;
                continue;
            }
            found->second(call);
            answers << call.answer() << std::endl;
        }
        return answers ? EXIT_SUCCESS : EXIT_FAILURE;
    }

private:
    std::map<std::string, std::function<void(Call&)>> rules_;
};

// Log writes a log for `modelcheck audit`, from any number of threads.
//
//   const auto tick = log.call("game", "tick", Fields().add("dt_s", dt));
//   ...take the game's lock, run the frame, read what it did...
//   log.done(tick, Fields().add("elapsed_s", elapsed));
class Log {
public:
    // Open is a call that has not returned. One that is never done, as after a
    // crash, may or may not have taken effect.
    struct Open {
        std::uint64_t id;
        std::string name;
    };

    // The sink gets one line at a time, without its end. It should flush, so
    // that a crash loses nothing.
    explicit Log(std::function<void(const std::string&)> sink) : sink_(std::move(sink)) {}

    // begin starts a session. Call it once for each game, before any call.
    void begin(const Fields& world = {}) {
        const std::lock_guard lock(mutex_);
        write(Fields().add("begin", "race").add(world));
    }

    // call comes before the handler reads or changes anything. `thread` is any
    // name or number that stands for the calling thread.
    template <class Thread>
    [[nodiscard]] Open call(const Thread& thread, std::string_view name, const Fields& inputs = {}) {
        const std::lock_guard lock(mutex_);
        const std::uint64_t at = ++clock_;
        write(Fields().add("at", at).add("call", name).add("id", at).add("thread", thread).add(inputs));
        return {at, std::string(name)};
    }

    // done comes after the handler's last change.
    void done(const Open& open, const Fields& observed = {}) {
        const std::lock_guard lock(mutex_);
        write(Fields().add("at", ++clock_).add("return", open.name).add("id", open.id).add(observed));
    }

private:
    void write(const Fields& record) { sink_(Fields().add("modelcheck", 1).add(record).json()); }

    std::function<void(const std::string&)> sink_;
    std::mutex mutex_;
    std::uint64_t clock_ = 0;  // a count never ties, as a real clock can
};

}  // namespace modelcheck
