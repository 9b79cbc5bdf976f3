// Connects a game's own C++ to modelcheck. Copy this one header into your
// project: it needs C++20 and its standard library, and neither exceptions nor RTTI.
//
//   Driver    answers `modelcheck conform`, which tests pure rules    docs/conformance.md
//   Log       writes logs for `modelcheck audit`                      docs/audit.md
//   Lockstep  answers `modelcheck lockstep`, and replays its tests    docs/lockstep-cpp.md
//
// It uses no name that Unreal or windows.h defines as a macro, and nothing from
// <charconv>, whose floating-point half is missing on iOS 15.
#pragma once

#include <array>
#include <cerrno>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <functional>
#include <initializer_list>
#include <iostream>
#include <iterator>
#include <limits>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#if defined(_WIN32)
#include <io.h>
#else
#include <unistd.h>
#endif

// A proof takes millions of steps, so their few innermost functions are inlined, and their rare paths are not.
#if defined(_MSC_VER)
#define MODELCHECK_HOT __forceinline
#define MODELCHECK_RARE __declspec(noinline)
#elif defined(__OPTIMIZE__)
#define MODELCHECK_HOT __attribute__((always_inline)) inline
#define MODELCHECK_RARE __attribute__((noinline, cold))
#else
#define MODELCHECK_HOT inline
#define MODELCHECK_RARE
#endif

namespace modelcheck {

// ---- Writing values ----

namespace detail {

inline bool isDigit(char c) { return c >= '0' && c <= '9'; }

// readLongDecimal is readDouble for any number at all. Only the point depends on
// the locale, so strtod gets 1.25e3 as 125e1.
inline double readLongDecimal(std::string_view text) {
    thread_local std::string plain;  // so that it is allocated once
    plain = text;
    if (const std::size_t point = text.find('.'); point != text.npos) {
        std::size_t end = point + 1;
        while (end < text.size() && isDigit(text[end])) ++end;
        // strtod gives 0 or infinity long before an exponent's 18th digit.
        const long long exponent = end < text.size() ? std::strtoll(std::string(text.substr(end + 1, 18)).c_str(), nullptr, 10) : 0;
        plain.erase(end).erase(point, 1) += 'e';
        plain += std::to_string(exponent - static_cast<long long>(end - point - 1));
    }
    return std::strtod(plain.c_str(), nullptr);
}

// readDouble reads a JSON number, NaN, Inf or -Inf, exactly and in any locale.
inline double readDouble(std::string_view text) {
    if (text == "NaN") return std::numeric_limits<double>::quiet_NaN();
    if (text.size() > 19) return readLongDecimal(text);
    const bool negative = text.starts_with('-');
    std::uint64_t digits = 0;
    double scale = negative ? -1 : 1;
    bool fraction = false;
    for (const char c : text.substr(negative)) {
        if (c == '.') {
            fraction = true;
            continue;
        }
        if (!isDigit(c)) return readLongDecimal(text);
        digits = digits * 10 + static_cast<std::uint64_t>(c - '0');
        if (fraction) scale *= 10;
    }
    // Where both numbers are exact, one division rounds correctly.
    return digits >> 53 == 0 ? static_cast<double>(digits) / scale : readLongDecimal(text);
}

// doubleText gives a finite number with as few of 15, 16 or 17 digits as read back exactly, in any locale.
inline std::string doubleText(double value) {
    if (std::abs(value) < 1e15 && value == std::trunc(value)) {
        return value == 0 && std::signbit(value) ? "-0" : std::to_string(static_cast<long long>(value));
    }
    for (int precision = 15;; ++precision) {
        char local[48];
        std::snprintf(local, sizeof local, "%.*g", precision, value);
        std::string text;
        for (const char c : std::string_view(local)) {
            if (isDigit(c) || c == '-' || c == '+' || c == 'e') text += c;
            else if (!text.ends_with('.')) text += '.';  // the locale's point, which may be several bytes
        }
        if (precision == 17 || readDouble(text) == value) return text;
    }
}

// Text is a string whose appends are inlined, and whose memory is used again.
class Text {
public:
    Text() = default;
    Text(const Text&) = delete;
    Text& operator=(const Text&) = delete;

    MODELCHECK_HOT void operator+=(char c) { *extend(1) = c; }
    MODELCHECK_HOT void operator+=(std::string_view text) {
        if (!text.empty()) std::memcpy(extend(text.size()), text.data(), text.size());
    }
    template <std::size_t N>
    MODELCHECK_HOT void operator+=(const char (&literal)[N]) { std::memcpy(extend(N - 1), literal, N - 1); }

    void clear() { end_ = bytes_.data(); }
    void erase(std::size_t at, std::size_t count) {
        std::memmove(&bytes_[at], &bytes_[at + count], view().size() - at - count);
        end_ -= count;
    }
    std::string_view view() const { return {bytes_.data(), static_cast<std::size_t>(end_ - bytes_.data())}; }

    // close ends a list in which each item was followed by a comma.
    void close(char bracket) {
        if (view().ends_with(',')) end_[-1] = bracket;
        else *this += bracket;
    }

private:
    MODELCHECK_HOT char* extend(std::size_t count) {
        if (count > static_cast<std::size_t>(limit_ - end_)) grow(count);
        return std::exchange(end_, end_ + count);
    }

    MODELCHECK_RARE void grow(std::size_t count) {
        const std::size_t size = view().size();
        bytes_.resize(2 * (size + count));
        end_ = bytes_.data() + size;
        limit_ = bytes_.data() + bytes_.size();
    }

    std::string bytes_;
    char *end_ = bytes_.data(), *limit_ = end_;
};

template <class Out>
void writeString(Out& out, std::string_view text) {
    out += '"';
    std::size_t written = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const auto c = static_cast<unsigned char>(text[at]);
        if (c > '\\' || (c >= ' ' && c != '"' && c != '\\')) continue;
        out += text.substr(written, at - written);
        out += "\\u00";
        out += "0123456789abcdef"[c >> 4];
        out += "0123456789abcdef"[c & 15];
        written = at + 1;
    }
    out += text.substr(written);
    out += '"';
}

template <class T>
inline constexpr bool isOptional = false;
template <class T>
inline constexpr bool isOptional<std::optional<T>> = true;

// writeValue appends a value's JSON to a std::string or a Text. Fields lists the kinds of value.
template <class Out, class T>
void writeValue(Out& out, const T& value) {
    if constexpr (std::is_same_v<T, bool>) {
        if (value) out += "true";
        else out += "false";
    } else if constexpr (std::is_enum_v<T>) {
        writeValue(out, static_cast<std::underlying_type_t<T>>(value));
    } else if constexpr (std::is_integral_v<T>) {
        out += std::to_string(+value);
    } else if constexpr (std::is_floating_point_v<T>) {
        const auto number = static_cast<double>(value);
        if (std::isfinite(number)) out += doubleText(number);
        else out += std::isnan(number) ? "\"NaN\"" : number > 0 ? "\"Inf\"" : "\"-Inf\"";
    } else if constexpr (std::is_null_pointer_v<T> || std::is_same_v<T, std::nullopt_t>) {
        out += "null";
    } else if constexpr (isOptional<T>) {
        if (value) writeValue(out, *value);
        else out += "null";
    } else if constexpr (std::is_convertible_v<const T&, std::string_view>) {
        writeString(out, value);
    } else if constexpr (requires { value.json(); }) {
        out += value.json();
    } else {
        out += '[';
        bool first = true;
        for (const auto& item : value) {
            if (!std::exchange(first, false)) out += ',';
            writeValue(out, item);
        }
        out += ']';
    }
}

}  // namespace detail

// Fields builds one JSON object. A value is a bool, a number, a string, an enum
// (as its number), nullptr, another Fields, or a std::optional or a range of those.
//
// C++ cannot tell Unreal's `uint8 bFlag:1` from a small count, so it is written
// as 0 or 1. modelcheck takes those wherever it wants a boolean.
class Fields {
public:
    template <class T>
    Fields& add(std::string_view name, const T& value) {
        if (!members_.empty()) members_ += ',';
        detail::writeValue(members_, name);
        members_ += ':';
        detail::writeValue(members_, value);
        return *this;
    }

    // add with no name takes over all the members of another object.
    Fields& add(const Fields& more) {
        if (!members_.empty() && !more.members_.empty()) members_ += ',';
        members_ += more.members_;
        return *this;
    }

    bool empty() const { return members_.empty(); }
    std::string json() const { return '{' + members_ + '}'; }

private:
    std::string members_;
};

// ---- modelcheck conform ----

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
        for (std::size_t i = 0; i < N; ++i) values[i] = detail::readDouble(words(name, N)[i]);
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

// ---- modelcheck audit ----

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
    void begin(const Fields& world = {}) { begin("race", world); }

    // This one is for a machine file, and takes the name after its `machine =`.
    template <class Name> requires std::is_convertible_v<const Name&, std::string_view>
    void begin(const Name& machine, const Fields& start = {}) {
        const std::lock_guard lock(mutex_);
        write(Fields().add("begin", machine).add(start));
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

// ---- Reading values ----

namespace detail {

enum class Kind : std::uint8_t { Absent, Null, Boolean, Number, String, List, Object };

// A Node is one JSON value, and points into its line. The nodes inside a list or
// an object come straight after it.
struct Node {
    std::string_view name;  // in its object
    std::string_view json;
    std::uint32_t extent = 1;  // in nodes, with those inside it
    Kind kind = Kind::Absent;
};

inline constexpr Node absent;

// same is == for names. Where one is a literal, it compiles to a few comparisons and no call.
MODELCHECK_HOT bool same(std::string_view text, std::string_view name) {
    return text.size() == name.size() && (name.empty() || std::memcmp(text.data(), name.data(), name.size()) == 0);
}

// A Fault keeps the first thing that went wrong. With no exceptions, whoever
// notes one goes on with a zero value, and the step is then thrown away.
struct Fault {
    std::string message;

    MODELCHECK_RARE void note(std::initializer_list<std::string_view> parts) {
        if (!message.empty()) return;
        for (const std::string_view part : parts) message += part;
    }
};

// Parser cuts a line of JSON into nodes. It copies no text, and leaves escapes
// as they are, since no name in a modelcheck file needs one.
class Parser {
public:
    // parse returns null unless the line is one object. The byte after the line must
    // be '\n' or '\0'. The nodes last until the next parse.
    const Node* parse(std::string_view line) {
        end_ = line.data() + line.size();
        // A value takes two bytes with its comma, so there is always room.
        if (nodes_.size() < line.size() / 2 + 2) nodes_.resize(line.size() / 2 + 2);
        next_ = nodes_.data();
        const char* const at = skipBlanks(line.data());
        const char* const after = *at == '{' ? container<'}'>(at, *next_++, 0) : nullptr;
        return after && skipBlanks(after) == end_ ? nodes_.data() : nullptr;
    }

private:
    static constexpr int deepest = 32;

    // Each of these returns where its part ends, or null if the text is not JSON.

    template <char closer>
    const char* container(const char* const start, Node& node, int depth) {
        if (depth > deepest) return nullptr;
        const char* at = skipBlanks(start + 1);
        for (bool more = *at != closer; more;) {
            std::string_view name;
            if constexpr (closer == '}') {
                const char* const after = *at == '"' ? quoted(at) : nullptr;
                if (!after) return nullptr;
                name = between(at + 1, after - 1);
                at = skipBlanks(after);
                if (*at != ':') return nullptr;
                at = skipBlanks(at + 1);
            }
            if (next_ == nodes_.data() + nodes_.size()) return nullptr;  // as in [[[[, which has no commas
            Node& item = *next_++;
            item.name = name;
            at = *at == '{' ? container<'}'>(at, item, depth + 1) : *at == '[' ? container<']'>(at, item, depth + 1) : scalar(at, item);
            if (!at) return nullptr;
            at = skipBlanks(at);
            more = *at == ',';
            if (more) at = skipBlanks(at + 1);
        }
        if (*at != closer) return nullptr;
        node.json = between(start, at + 1);
        node.extent = static_cast<std::uint32_t>(next_ - &node);
        node.kind = closer == '}' ? Kind::Object : Kind::List;
        return at + 1;
    }

    MODELCHECK_HOT const char* scalar(const char* const start, Node& node) const {
        const char* at;
        switch (*start) {
        case '"': node.kind = Kind::String, at = quoted(start); break;
        case 't': node.kind = Kind::Boolean, at = word(start, "true"); break;
        case 'f': node.kind = Kind::Boolean, at = word(start, "false"); break;
        case 'n': node.kind = Kind::Null, at = word(start, "null"); break;
        default: node.kind = Kind::Number, at = number(start);
        }
        if (at) node.json = between(start, at);
        node.extent = 1;
        return at;
    }

    MODELCHECK_HOT const char* quoted(const char* at) const {
        for (;;) {
            at = static_cast<const char*>(std::memchr(at + 1, '"', between(at + 1, end_).size()));
            if (!at) return nullptr;
            if (at[-1] != '\\') return at + 1;
            const char* escapes = at;
            while (escapes[-1] == '\\') --escapes;
            if ((at - escapes) % 2 == 0) return at + 1;
        }
    }

    template <std::size_t N>
    const char* word(const char* at, const char (&wanted)[N]) const {
        return between(at, end_).size() >= N && std::memcmp(at, wanted, N - 1) == 0 ? at + N - 1 : nullptr;
    }

    static const char* number(const char* at) {
        at = digits(at + (*at == '-'));
        if (at && *at == '.') at = digits(at + 1);
        if (at && (*at == 'e' || *at == 'E')) at = digits(at + 1 + (at[1] == '+' || at[1] == '-'));
        return at;
    }

    static const char* digits(const char* at) {
        if (!isDigit(*at)) return nullptr;
        while (isDigit(*at)) ++at;
        return at;
    }

    static const char* skipBlanks(const char* at) {
        while (*at <= ' ' && (*at == ' ' || *at == '\t' || *at == '\r')) ++at;
        return at;
    }

    static std::string_view between(const char* from, const char* to) { return {from, static_cast<std::size_t>(to - from)}; }

    std::vector<Node> nodes_;
    Node* next_ = nullptr;
    const char* end_ = nullptr;
};

}  // namespace detail

// A Value is a part of a request, and lasts as long as its step. Asking for a member
// that it lacks, or for the wrong type, fails the step with a message.
class Value {
    using Kind = detail::Kind;

public:
    // An absent value reads as zero, whatever is asked of it.
    Value() = default;
    Value(const detail::Node* node, detail::Fault* fault) : node_(node), fault_(fault) {}

    bool present() const { return node_->kind != Kind::Absent; }
    bool isNone() const { return node_->kind == Kind::Null || !present(); }
    bool isList() const { return node_->kind == Kind::List; }
    bool isObject() const { return node_->kind == Kind::Object; }
    std::string_view name() const { return node_->name; }
    std::string_view json() const { return node_->json; }

    // find gives an absent value where [] fails.
    MODELCHECK_HOT Value find(std::string_view member) const {
        for (const Value item : *this) {
            if (detail::same(item.name(), member)) return item;
        }
        return {};
    }

    MODELCHECK_HOT Value operator[](std::string_view member) const {
        const Value found = find(member);
        if (!found.present() && fault_) fault_->note({"there is no \"", member, "\" in ", json()});
        return found;
    }

    Value operator[](std::size_t index) const {
        for (const Value item : *this) {
            if (index-- == 0) return item;
        }
        wrong("a longer list");
        return {};
    }

    std::size_t size() const {
        std::size_t count = 0;
        for (auto item = begin(); item != end(); ++item) ++count;
        return count;
    }

    // flag also reads 0 and 1.
    bool flag() const {
        return node_->kind == Kind::Boolean ? json()[0] == 't' : present() && bit();
    }

    double number() const {
        if (node_->kind == Kind::Number) return detail::readDouble(json());
        if (json() == "\"NaN\"" || json() == "\"Inf\"" || json() == "\"-Inf\"") return detail::readDouble(text());
        wrong("a number");
        return 0;
    }

    // text is the name of an enumeration's value. That of `none` is empty.
    std::string_view text() const {
        if (node_->kind == Kind::String) return {json().data() + 1, json().size() - 2};
        if (!isNone()) wrong("a name");
        return {};
    }

    MODELCHECK_HOT bool is(std::string_view value) const { return detail::same(text(), value); }

    // among returns the place of this name in a list of names, as an enum or a number.
    template <class Enum = std::size_t, class Names = std::initializer_list<std::string_view>>
    Enum among(const Names& names) const {
        std::size_t place = 0;
        for (const auto& known : names) {
            if (is(known)) return static_cast<Enum>(place);
            ++place;
        }
        wrong("one of the names that the program knows");
        return {};
    }

    // as reads a bool, a number, a string, or a std::optional, std::array or std::vector of those.
    template <class T>
    T as() const {
        if constexpr (std::is_same_v<T, bool>) {
            return flag();
        } else if constexpr (std::is_integral_v<T>) {
            return node_->kind == Kind::Boolean ? static_cast<T>(flag()) : whole<T>();
        } else if constexpr (std::is_floating_point_v<T>) {
            return static_cast<T>(number());
        } else if constexpr (detail::isOptional<T>) {
            return isNone() ? T() : T(as<typename T::value_type>());
        } else if constexpr (std::is_convertible_v<T, std::string_view>) {
            return T(text());
        } else {
            T items{};
            if (!present()) return items;
            if constexpr (requires { items.resize(size()); }) items.resize(size());
            if (!isList() || size() != items.size()) {
                wrong("a list of the length that the program has");
                return items;
            }
            std::size_t i = 0;
            for (const Value item : *this) items[i++] = item.as<typename T::value_type>();
            return items;
        }
    }

    // A list's items, or an object's members, can be gone through with `for`.
    struct Iterator {
        const detail::Node* node;
        detail::Fault* fault;

        Value operator*() const { return {node, fault}; }
        void operator++() { node += node->extent; }
        bool operator==(const Iterator& other) const { return node == other.node; }
    };
    Iterator begin() const { return {node_ + 1, fault_}; }
    Iterator end() const { return {node_ + node_->extent, fault_}; }

    // lenient returns the same value, but what is wrong with it reads as zero and fails nothing.
    Value lenient() const { return {node_, nullptr}; }

    // equals compares what a program gave with what was wanted, as modelcheck does: 0 or 1 may stand for a
    // boolean, and a fraction may be off by 1e-9.
    bool equals(Value wanted) const {
        if (json() == wanted.json()) return true;
        if (wanted.node_->kind == Kind::Boolean) return json() == (wanted.flag() ? "1" : "0");
        if (node_->kind != wanted.node_->kind) return false;
        if (node_->kind == Kind::Number) return std::abs(number() - wanted.number()) <= 1e-9;
        if (!(isList() || isObject()) || size() != wanted.size()) return false;
        Iterator inOrder = begin();
        for (const Value item : wanted) {
            if (!(isList() ? *inOrder : find(item.name())).equals(item)) return false;
            ++inOrder;
        }
        return true;
    }

private:
    MODELCHECK_RARE bool bit() const {
        if (json() != "0" && json() != "1") wrong("a boolean");
        return json() == "1";
    }

    template <class T>
    T whole() const {
        long long integer = 0;
        bool plain = json().size() < 18;
        for (std::size_t at = 0; plain && at < json().size(); ++at) {
            plain = detail::isDigit(json()[at]);
            integer = integer * 10 + (json()[at] - '0');
        }
        if (!plain) {  // it may still be -1, 2.0 or 1e3
            const double exact = node_->kind == Kind::Number ? number() : 0.5;
            plain = std::abs(exact) < 0x1p63 && exact == std::trunc(exact);
            integer = plain ? static_cast<long long>(exact) : 0;
        }
        const auto value = static_cast<T>(integer);
        if (!plain || static_cast<long long>(value) != integer || (integer < 0 && std::is_unsigned_v<T>)) {
            wrong("a whole number that fits the program's type");
        }
        return value;
    }

    MODELCHECK_RARE void wrong(std::string_view wanted) const {
        if (fault_) fault_->note({name().empty() ? "an item" : name(), " is ", json(), ", which is not ", wanted});
    }

    const detail::Node* node_ = &detail::absent;
    detail::Fault* fault_ = nullptr;
};

// ---- modelcheck lockstep ----

template <class T, class Tag>
class Lockstep;

// A Pending is a call whose result was held back. It stays for ever, as a result can come again.
template <class Tag>
struct Pending {
    std::string_view call;  // empty if no result is bound to it
    Tag tag;
};

// Step is the world, as a program sees it during one event. A Lockstep has one Step
// for all its life, so an object may keep a reference to it.
template <class Tag = std::uint64_t>
class Step {
public:
    Step(const Step&) = delete;
    Step& operator=(const Step&) = delete;

    // arg is an argument of the event. In a result, it is `outcome` or an argument of the call.
    Value arg(std::string_view name) const {
        const Value ofCall = callArgs_.find(name);
        return ofCall.present() ? ofCall : args_[name];
    }

    // args holds those of the event, or the fields of a result.
    Value args() const { return args_; }

    // input is the latest value of a variable that the world writes. While an object
    // is being made, it is the first value of any variable.
    MODELCHECK_HOT Value input(std::string_view name) const {
        for (std::size_t i = inputs_.size(); i-- > 0;) {
            if (const Value found = inputs_[i].find(name); found.present()) return found;
        }
        fault_.note({"there is no input \"", name, "\""});
        return {};
    }

    // effect says what the program did. The last value counts, and one never given has its start value.
    template <class V>
    MODELCHECK_HOT void effect(std::string_view name, const V& value) {
        if (!effectStarts_.empty()) forgetEffect(name);
        effectStarts_.push_back(effects_.view().size());
        effects_ += '"';
        effects_ += name;
        effects_ += "\":";
        detail::writeValue(effects_, value);
        effects_ += ',';
    }

    // call asks the world, and returns its answer. The result that is bound to the call
    // runs with this tag: before call returns, or in a later step, or both.
    //
    // A call that the design does not make gets another's answer, or an absent one. Whatever
    // is read from that is zero, so that the program lives to report the call.
    Value call(std::string_view name, const Tag& tag = {}) { return call(name, Fields(), tag); }

    Value call(std::string_view name, const Fields& callArgs, const Tag& tag = {}) {
        const bool answered = nextAnswer_ != answers_.end();
        if (answered || ++unanswered_ <= mostUnanswered) listCall(name, callArgs);
        if (!answered) return {};
        const Value answer = (*nextAnswer_).lenient();
        ++nextAnswer_;
        if (const Value changed = answer.find("inputs"); changed.present()) {
            inputs_.push_back(changed);
            owner_.inputsChanged();
        }
        const bool late = answer.find("late").flag(), twice = answer.find("twice").flag();
        if (late || twice) owner_.holdBack(name, tag);
        if (!late || twice) deliverNow(name, callArgs, answer, tag);
        return answer;
    }

    // pending lists every late call on the way to this step, the oldest first.
    std::span<const Pending<Tag>> pending() const { return owner_.pending(); }

private:
    template <class, class>
    friend class Lockstep;

    // Owner is what a Step needs of its Lockstep, whatever the class under test.
    struct Owner {
        virtual void inputsChanged() = 0;
        virtual void holdBack(std::string_view call, const Tag& tag) = 0;
        virtual void deliver(std::string_view call, const Tag& tag) = 0;
        virtual std::span<const Pending<Tag>> pending() const = 0;
        virtual ~Owner() = default;
    };

    static constexpr std::size_t mostUnanswered = 100;  // so that an endless retry does not fill the memory

    Step(Owner& owner, detail::Fault& fault) : owner_(owner), fault_(fault) {}

    void begin(Value state, Value inputs, Value eventArgs, Value answers) {
        inputs_.clear();
        if (state.present()) inputs_.push_back(state);
        inputs_.push_back(inputs);
        args_ = eventArgs;
        answers_ = answers;
        nextAnswer_ = answers.begin();
        unanswered_ = 0;
        calls_.clear();
        effects_.clear();
        effectStarts_.clear();
    }

    bool usedEveryAnswer() const { return nextAnswer_ == answers_.end(); }

    void listCall(std::string_view name, const Fields& callArgs) {
        calls_ += "{\"name\":\"";
        calls_ += name;
        calls_ += '"';
        if (!callArgs.empty()) {
            calls_ += ",\"args\":";
            calls_ += callArgs.json();
        }
        calls_ += "},";
    }

    // deliverNow gives a result inside its call the same arguments that a late one has.
    void deliverNow(std::string_view name, const Fields& callArgs, Value answer, const Tag& tag) {
        const std::string text = callArgs.empty() ? std::string() : callArgs.json();
        detail::Parser parser;
        const detail::Node* const parsed = text.empty() ? nullptr : parser.parse(text);
        const Value outerCall = std::exchange(callArgs_, parsed ? Value(parsed, nullptr) : Value());
        const Value outer = std::exchange(args_, answer);
        owner_.deliver(name, tag);
        args_ = outer;
        callArgs_ = outerCall;
    }

    void forgetEffect(std::string_view name) {
        for (std::size_t i = 0; i < effectStarts_.size(); ++i) {
            const std::string_view rest = effects_.view().substr(effectStarts_[i] + 1);
            if (rest.size() <= name.size() || rest[name.size()] != '"' || !rest.starts_with(name)) continue;
            const std::size_t length = (i + 1 < effectStarts_.size() ? effectStarts_[i + 1] : effects_.view().size()) - effectStarts_[i];
            effects_.erase(effectStarts_[i], length);
            for (; i + 1 < effectStarts_.size(); ++i) effectStarts_[i] = effectStarts_[i + 1] - length;
            effectStarts_.pop_back();
        }
    }

    Owner& owner_;
    detail::Fault& fault_;
    std::vector<Value> inputs_;  // each overrides those before it
    Value args_, callArgs_, answers_;
    Value::Iterator nextAnswer_ = answers_.begin();
    std::size_t unanswered_ = 0;
    detail::Text calls_, effects_;  // JSON, with a comma after each item
    std::vector<std::size_t> effectStarts_;
};

// A Key is built of values, of the kinds that Fields takes. Two objects with equal keys
// must behave alike from there on.
class Key {
public:
    template <class... Values>
    Key& add(const Values&... values) {
        ((detail::writeValue(text_, values), text_ += ' '), ...);
        return *this;
    }

private:
    template <class, class>
    friend class Lockstep;

    detail::Text text_;
};

// Replayed is what came of a file of exported tests.
struct Replayed {
    struct Failure {
        std::size_t line;       // from 1, or 0 if it is about the whole file
        std::string event;      // empty unless a step failed
        std::string want, got;  // the two answers, if they differ
        std::string message;    // all of the above, for people
    };

    static constexpr std::size_t mostFailures = 20;  // a replay ends there

    std::size_t steps = 0;  // that were run
    std::vector<Failure> failures;

    bool passed() const { return failures.empty(); }

    // report has the message of each failure.
    std::string report() const {
        std::string text;
        for (const Failure& failure : failures) text += failure.message + '\n';
        return text;
    }
};

// Lockstep binds a class to the names in a machine file or a policy. Tag is what the
// class attaches to a call, and gets back with its result.
//
//   modelcheck::Lockstep<Guard> lockstep([](auto&) { return Guard(); });
//   lockstep.event("restart", [](Guard& guard, auto& step) { step.call("place", guard.restart()); });
//   lockstep.result("place", [](Guard& guard, auto& step, auto tag) { guard.placed(tag, step.arg("outcome").is("landed")); });
//   lockstep.gate("can_race", &Guard::canRace);
//   return lockstep.serve();
template <class T, class Tag = std::uint64_t>
class Lockstep final : Step<Tag>::Owner {
public:
    using Handler = std::function<void(T&, Step<Tag>&)>;
    using ResultHandler = std::function<void(T&, Step<Tag>&, const Tag&)>;
    using KeyMaker = std::function<void(const T&, const Step<Tag>&, Key&)>;

    // make takes the Step, and returns a new T, or a std::unique_ptr or std::shared_ptr to one.
    template <class Make>
        requires std::is_invocable_v<Make&, Step<Tag>&>
    explicit Lockstep(Make make)
        : make_([make = std::move(make)](Step<Tag>& step) mutable -> std::shared_ptr<T> {
              if constexpr (std::is_same_v<decltype(make(step)), T>) return std::shared_ptr<T>(new T(make(step)));
              else return make(step);
          }) {}

    // event binds a function of the object and the Step, or of the object alone, such as &T::method.
    template <class F>
    void event(std::string_view name, F handler) {
        if constexpr (std::is_invocable_v<F&, T&, Step<Tag>&>) bind({std::string(name), std::move(handler), {}, {}});
        else event(name, [handler](T& object, Step<Tag>&) mutable { std::invoke(handler, object); });
    }

    // ignore names events that need no handler. Any other with no binding is an error.
    void ignore(std::initializer_list<std::string_view> names) {
        for (const std::string_view name : names) bind({std::string(name), {}, {}, {}});
    }

    // result binds the handler of a call's result, whose event is CALL_result unless it is named.
    void result(std::string_view call, ResultHandler handler) { result(call, std::string(call) + "_result", std::move(handler)); }
    void result(std::string_view call, std::string_view name, ResultHandler handler) {
        bind({std::string(name), {}, std::string(call), std::move(handler)});
    }

    // inputs binds what hands the inputs to an object. It runs before each event, and whenever else they change.
    void inputs(Handler handler) { inputs_ = std::move(handler); }

    // after binds what runs at the end of each step, to give effects that show only as a change in the object.
    void after(Handler handler) { after_ = std::move(handler); }

    // gate and state bind a function of the object, or a member of it, to be compared after each step.
    template <class F>
    void gate(std::string_view name, F read) { show(gates_, name, std::move(read)); }
    template <class F>
    void state(std::string_view name, F read) { show(state_, name, std::move(read)); }

    void key(KeyMaker maker) { makeKey_ = std::move(maker); }

    // serve answers `modelcheck lockstep` on stdin and stdout, and returns an exit code for main.
    // Nothing else may use either meanwhile: log to std::cerr.
    int serve() {
        static_assert(std::is_copy_constructible_v<T>, "serve copies the object; replay exported tests if it cannot be copied");
        std::vector<std::unique_ptr<Copy>> copies;
        std::string block(blockSize, '\0');
        std::size_t held = 0;  // bytes of a line that has not ended yet
        fault_ = {};
        answer_.clear();
        for (bool more = true; more && fault_.message.empty();) {
            if (held == block.size()) block.resize(2 * held);
            std::size_t count = readSome(&block[held], block.size() - held);
            more = count > 0;
            if (!more) block[held + count++] = '\n';
            std::string_view rest(block.data(), held + count);
            for (std::size_t end; fault_.message.empty() && (end = rest.find('\n')) != rest.npos; rest.remove_prefix(end + 1)) {
                serveLine(rest.substr(0, end), copies);
            }
            held = rest.size();
            std::memmove(block.data(), rest.data(), held);
            // The next read may wait, so this is the time to flush.
            const std::string_view answers = answer_.view();
            if (std::fwrite(answers.data(), 1, answers.size(), stdout) != answers.size() || std::fflush(stdout) != 0) return EXIT_FAILURE;
            answer_.clear();
        }
        if (fault_.message.empty()) return EXIT_SUCCESS;
        std::cerr << fault_.message << '\n';
        return EXIT_FAILURE;
    }

    // replay runs the tests that `modelcheck lockstep --export-tests` wrote. It copies no object,
    // prints nothing and never exits. A file that is not whole and sound is a failure.
    [[nodiscard]] Replayed replay(const std::string& path) {
        std::ifstream file(path, std::ios::binary);
        if (!file) return {0, {{0, {}, {}, {}, path + ": cannot open the file"}}};
        return replay(file, path);
    }

    // This replay reads any stream, which its messages call `name`.
    [[nodiscard]] Replayed replay(std::istream& tests, std::string_view name) { return Replay(*this, name).run(tests); }

private:
    static constexpr std::size_t blockSize = 1 << 16, mostCopies = 1 << 28;

    struct Binding {
        std::string event;
        Handler handler;
        std::string call;  // of which the event is the result, if any
        ResultHandler resultHandler;
    };

    struct Shown {
        std::string label;  // "name":
        std::function<void(T&, detail::Text&)> write;
    };

    // A Path is what the steps so far have left pending. Copies share one list, and each owns
    // a prefix of it, so a step that makes no late call copies nothing.
    struct Path {
        std::shared_ptr<std::vector<Pending<Tag>>> list;
        std::size_t count = 0;
        bool strayed = false;  // it left out a call, so it lacks results that modelcheck may already have sent
    };

    struct Copy {
        std::optional<T> object;
        Path path;
    };

    struct Request {
        Value op, id, from, event, args, resultOf, inputs, answers, state, want;

        explicit Request(Value line) {
            for (const Value field : line) {
                const std::string_view name = field.name();
                if (detail::same(name, "op")) op = field;
                else if (detail::same(name, "id")) id = field;
                else if (detail::same(name, "from")) from = field;
                else if (detail::same(name, "event")) event = field;
                else if (detail::same(name, "args")) args = field;
                else if (detail::same(name, "inputs")) inputs = field;
                else if (detail::same(name, "answers")) answers = field;
                else if (detail::same(name, "result_of")) resultOf = field;
                else if (detail::same(name, "state")) state = field;
                else if (detail::same(name, "want")) want = field;
            }
        }
    };

    // bind replaces any earlier binding of the same event.
    void bind(Binding binding) {
        std::erase_if(bindings_, [&](const Binding& old) { return old.event == binding.event; });
        bindings_.push_back(std::move(binding));
    }

    template <class F>
    static void show(std::vector<Shown>& list, std::string_view name, F read) {
        Shown shown{{}, [read](T& object, detail::Text& out) mutable { detail::writeValue(out, std::invoke(read, object)); }};
        detail::writeValue(shown.label, name);
        shown.label += ':';
        list.push_back(std::move(shown));
    }

    // -- One step --

    // start makes an object, or returns null with a fault.
    std::shared_ptr<T> start(const Request& request, Path& path) {
        path = {};
        path_ = &path;
        object_ = nullptr;
        step_.begin(request.state, request.inputs, {}, {});
        std::shared_ptr<T> made = make_(step_);
        if (!made) fault_.note({"the factory made no object"});
        return made;
    }

    void takeStep(const Request& request, T& object, Path& path) {
        object_ = &object;
        path_ = &path;
        step_.begin({}, request.inputs, request.args, request.answers);
        const std::string_view name = request.event.text();
        const Binding* const binding = bindingWhere(&Binding::event, name);
        if (!binding) return fault_.note({"the event \"", name, "\" has no binding: give it to event() or result(), or to ignore() if it needs no handler"});
        inputsChanged();
        if (!fault_.message.empty()) return;
        if (binding->handler) binding->handler(object, step_);
        else if (binding->resultHandler) deliverLate(*binding, request.resultOf);
        if (after_) after_(object, step_);
        path.strayed = path.strayed || !step_.usedEveryAnswer();
    }

    void deliverLate(const Binding& binding, Value resultOf) {
        const auto index = resultOf.as<std::size_t>();
        if (!resultOf.present() || (index >= path_->count && !path_->strayed)) {
            fault_.note({"\"", binding.event, "\" is bound as a result, but answers no late call"});
        } else if (index < path_->count && pending()[index].call == binding.call) {
            const Tag tag = pending()[index].tag;  // a copy, since the handler may add to the list
            binding.resultHandler(*object_, step_, tag);
        }
    }

    const Binding* bindingWhere(std::string Binding::*field, std::string_view name) const {
        for (const Binding& binding : bindings_) {
            const std::string& known = binding.*field;
            if (known.size() == name.size() && !name.empty() && known[0] == name[0] && known == name) return &binding;
        }
        return nullptr;
    }

    void inputsChanged() override {
        if (inputs_) inputs_(*object_, step_);
    }

    void holdBack(std::string_view call, const Tag& tag) override {
        if (!path_->list || path_->list->size() != path_->count) {  // another copy has added to it
            const auto own = pending();
            path_->list = std::make_shared<std::vector<Pending<Tag>>>(own.begin(), own.end());
        }
        const Binding* const binding = bindingWhere(&Binding::call, call);
        path_->list->push_back({binding ? std::string_view(binding->call) : std::string_view(), tag});
        ++path_->count;
    }

    void deliver(std::string_view call, const Tag& tag) override {
        const Binding* const binding = bindingWhere(&Binding::call, call);
        if (binding && binding->resultHandler) binding->resultHandler(*object_, step_, tag);
    }

    std::span<const Pending<Tag>> pending() const override { return {path_->list ? path_->list->data() : nullptr, path_->count}; }

    void writeAnswer(bool withKey) {
        answer_ += "{\"calls\":[";
        answer_ += step_.calls_.view();
        answer_.close(']');
        answer_ += ",\"effects\":{";
        answer_ += step_.effects_.view();
        answer_.close('}');
        writeShown(",\"gates\":{", gates_);
        writeShown(",\"state\":{", state_);
        if (withKey && makeKey_) {
            key_.text_.clear();
            makeKey_(*object_, step_, key_);
            answer_ += ",\"key\":";
            detail::writeValue(answer_, key_.text_.view());
        }
        answer_ += '}';
    }

    void writeShown(std::string_view opening, const std::vector<Shown>& list) {
        if (list.empty()) return;
        answer_ += opening;
        for (const Shown& shown : list) {
            answer_ += shown.label;
            shown.write(*object_, answer_);
            answer_ += ',';
        }
        answer_.close('}');
    }

    // -- Serving --

    // readSome waits for at least one byte of stdin, and returns 0 at its end. fread would wait for them all.
    static std::size_t readSome(char* into, std::size_t room) {
        for (;;) {
#if defined(_WIN32)
            const auto count = ::_read(0, into, static_cast<unsigned>(room));
#else
            const auto count = ::read(0, into, room);
#endif
            if (count >= 0 || errno != EINTR) return count > 0 ? static_cast<std::size_t>(count) : 0;
        }
    }

    static bool isBlank(std::string_view line) { return line.find_first_not_of(" \t\r") == line.npos; }

    void serveLine(std::string_view line, std::vector<std::unique_ptr<Copy>>& copies) {
        const detail::Node* const parsed = parser_.parse(line);
        if (!parsed) {
            if (!isBlank(line)) fault_.note({"this is no request of `modelcheck lockstep`: ", line.substr(0, 200)});
            return;
        }
        const std::size_t answered = answer_.view().size();
        serveRequest(Request(Value(parsed, &fault_)), copies);
        answer_ += '\n';
        if (fault_.message.empty()) return;
        answer_.erase(answered, answer_.view().size() - answered);
        fault_.message.append("\n  in the request ").append(line.substr(0, 1000));
    }

    void serveRequest(const Request& request, std::vector<std::unique_ptr<Copy>>& copies) {
        const auto id = request.id.template as<std::size_t>();
        if (!request.id.present() || id >= mostCopies) return fault_.note({"the request has no usable id"});
        if (id >= copies.size()) copies.resize(id + 1);
        if (!copies[id]) copies[id] = std::make_unique<Copy>();
        Copy& copy = *copies[id];

        const std::string_view op = request.op.text();
        if (detail::same(op, "step")) {
            const auto from = request.from.template as<std::size_t>();
            if (!request.from.present() || from >= copies.size() || !copies[from] || !copies[from]->object) {
                return fault_.note({"there is no copy to step from"});
            }
            if (from != id) {
                copy.object.emplace(std::as_const(*copies[from]->object));
                copy.path = copies[from]->path;
            }
            takeStep(request, *copy.object, copy.path);
            writeAnswer(true);
        } else if (op == "new") {
            const std::shared_ptr<T> made = start(request, copy.path);
            if (!made) return;
            object_ = &copy.object.emplace(std::as_const(*made));
            inputsChanged();
            writeAnswer(true);
        } else if (op == "drop") {
            copy.object.reset();
            copy.path = {};
            answer_ += "{}";
        } else {
            fault_.note({"the op is unknown; this modelcheck.hpp may be older than modelcheck"});
        }
    }

    // -- Replaying --

    class Replay {
    public:
        Replay(Lockstep& lockstep, std::string_view name) : lockstep_(lockstep), name_(name) {}

        Replayed run(std::istream& tests) {
            bool sound = true;
            for (std::string line; sound && outcome_.failures.size() < Replayed::mostFailures && std::getline(tests, line);) {
                if (++line_ == 1 && line.starts_with("\xEF\xBB\xBF")) line.erase(0, 3);
                if (!isBlank(line)) sound = header_.present() ? runLine(line) : readHeader(line);
            }
            if (!sound || outcome_.failures.size() >= Replayed::mostFailures) return outcome_;
            line_ = 0;
            if (tests.bad()) fail("cannot read the file");
            else if (!begun_) fail("the file has no tests; export them again");
            else if (stepsRead_ != stepsStated_) {
                fail("the file has " + std::to_string(stepsRead_) + " steps, and its first line says " + std::to_string(stepsStated_) +
                     ": it was cut off or edited; export it again");
            } else if (!compared_ && outcome_.passed()) {
                fail("nothing was compared: the design makes no call and has no effect, so bind a gate or a variable");
            }
            return outcome_;
        }

    private:
        // These two return false if the file is at fault.

        bool readHeader(const std::string& line) {
            if (line.find('\0') != line.npos) return fail("the file is not UTF-8, and may be UTF-16; export it again");
            headerText_ = line;
            const detail::Node* const parsed = headerParser_.parse(headerText_);
            header_ = parsed ? Value(parsed, nullptr) : Value();
            const Value version = header_.find("modelcheck_tests");
            if (!version.present()) return fail("this is not the first line of a file from `modelcheck lockstep --export-tests`");
            if (version.number() != 1) {
                return fail("the tests are in format " + std::string(version.json()) + ", and this modelcheck.hpp reads format 1; copy a newer one");
            }
            detail::Fault fault;
            const Value strict(parsed, &fault);
            stepsStated_ = strict["steps"].as<std::size_t>();
            if (!strict["effects"].isObject()) fault.note({"\"effects\" is not an object"});
            return fault.message.empty() || fail(fault.message);
        }

        bool runLine(const std::string& line) {
            detail::Fault& fault = lockstep_.fault_ = {};
            const detail::Node* const parsed = lockstep_.parser_.parse(line);
            if (!parsed) return fail("the line is not one JSON object: it was cut off or edited; export the file again");
            const Request request(Value(parsed, &fault));
            const bool isNew = request.op.lenient().is("new");
            const bool isStep = request.op.lenient().is("step") && request.event.present() && request.answers.isList();
            if (!(isNew || isStep) || !request.want.find("calls").isList() || !request.want.find("effects").isObject()) {
                return fail("the line is not a whole \"new\" or \"step\", with the answer that it wants; export the file again");
            }
            if (isNew) {
                begun_ = line_;
                object_.reset();  // first, for a class of which there can be only one
                object_ = lockstep_.start(request, path_);
                lockstep_.object_ = object_.get();
                if (object_) lockstep_.inputsChanged();
            } else {
                if (!begun_) return fail("a step comes before the first \"new\"; export the file again");
                ++stepsRead_;
                if (!object_) return true;  // its sequence has failed
                ++outcome_.steps;
                lockstep_.takeStep(request, *object_, path_);
            }
            judge(isNew ? "new" : std::string(request.event.text()), request.want.lenient());
            return true;
        }

        void judge(const std::string& event, Value want) {
            std::string got, why;
            if (object_) {
                lockstep_.answer_.clear();
                lockstep_.writeAnswer(false);
                got = lockstep_.answer_.view();
            }
            const bool faulted = !lockstep_.fault_.message.empty();
            if (faulted) why = lockstep_.fault_.message;
            else if (const detail::Node* const parsed = answerParser_.parse(got)) why = difference(Value(parsed, nullptr), want);
            else why = "the name of a call or an effect is not a plain word";
            if (why.empty()) return;

            object_.reset();
            fail(event + ": " + why + " (the sequence begins on line " + std::to_string(begun_) + ')');
            Replayed::Failure& failure = outcome_.failures.back();
            failure.event = event;
            if (faulted) return;
            failure.want = want.json();
            failure.got = got;
            failure.message += "\n  want " + failure.want + "\n  got  " + got;
        }

        // difference names the first, or is empty.
        std::string difference(Value got, Value want) {
            compared_ = compared_ || want["calls"].size() + want["effects"].size() > 0;
            const auto differs = [](std::string_view what, Value is, Value wanted) {
                if (!wanted.present()) return "the tests have no \"" + std::string(what) + '"';
                return std::string(what).append(" is ").append(is.json()).append(", not ").append(wanted.json());
            };
            if (!sameCalls(got["calls"], want["calls"])) return differs("calls", got["calls"], want["calls"]);

            const Value starts = header_["effects"];
            for (const Value effects : {got["effects"], want["effects"]}) {
                for (const Value effect : effects) {
                    const auto valueIn = [&](Value answer) {
                        const Value given = answer["effects"].find(effect.name());
                        return given.present() ? given : starts.find(effect.name());
                    };
                    if (isOptional("effects", effect.name())) continue;
                    if (!starts.find(effect.name()).present()) return differs(effect.name(), effect, {});
                    if (!valueIn(got).equals(valueIn(want))) return differs(effect.name(), valueIn(got), valueIn(want));
                }
            }
            for (const std::string_view part : {"gates", "state"}) {
                for (const Value shown : got.find(part)) {
                    const Value wanted = want.find(part).find(shown.name());
                    if (!wanted.present() && isOptional(part, shown.name())) continue;
                    compared_ = true;
                    if (!shown.equals(wanted)) return differs(shown.name(), shown, wanted);
                }
            }
            return {};
        }

        // isOptional says whether the design has no value of that name in some steps.
        bool isOptional(std::string_view part, std::string_view name) const {
            for (const Value listed : header_.find("optional")) {
                if (listed.is(std::string(part).append(".").append(name))) return true;
            }
            return false;
        }

        static bool sameCalls(Value got, Value want) {
            if (got.size() != want.size()) return false;
            Value::Iterator made = got.begin();
            for (const Value wanted : want) {
                const Value args = (*made).find("args"), wantedArgs = wanted.find("args");
                if (!(*made)["name"].equals(wanted["name"])) return false;
                if (args.size() + wantedArgs.size() > 0 && !args.equals(wantedArgs)) return false;
                ++made;
            }
            return true;
        }

        // fail returns false.
        bool fail(const std::string& message) {
            outcome_.failures.push_back({line_, {}, {}, {}, name_ + (line_ ? ':' + std::to_string(line_) : "") + ": " + message});
            return false;
        }

        Lockstep& lockstep_;
        const std::string name_;
        Replayed outcome_;
        std::string headerText_;
        detail::Parser headerParser_, answerParser_;
        Value header_;
        std::size_t line_ = 0, stepsRead_ = 0, stepsStated_ = 0;
        std::size_t begun_ = 0;  // the line of the latest "new"
        bool compared_ = false;  // a class that does nothing would have failed
        std::shared_ptr<T> object_;
        Path path_;
    };

    std::function<std::shared_ptr<T>(Step<Tag>&)> make_;
    std::vector<Binding> bindings_;
    std::vector<Shown> gates_, state_;
    Handler inputs_, after_;
    KeyMaker makeKey_;

    detail::Fault fault_;
    detail::Parser parser_;
    detail::Text answer_;
    Key key_;
    Step<Tag> step_{*this, fault_};
    T* object_ = nullptr;  // the one that is taking a step
    Path* path_ = nullptr;
};

}  // namespace modelcheck

#undef MODELCHECK_HOT
#undef MODELCHECK_RARE
