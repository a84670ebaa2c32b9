#pragma once

// CSV, TSV, odpscmd's plain text and Hive's TEXTFILE.

#include <memory>
#include <vector>

#include "io/text/cell_parser.h"
#include "io/text/cell_printer.h"
#include "io/text/dialect.h"
#include "io/text/text_handler.h"

namespace odps::io {

/// The field delimiters that a reader tries if none is set.
constexpr std::string_view kCommonDelimiters = ";\t|,";

/// What each field of a record is for.
struct FieldMap {
    DataAttributes::ColumnMap columns;
    /// Fields without a name, as after a trailing delimiter. They must be empty.
    std::vector<std::size_t> unnamed;
};

class FieldDecoder : public RowDecoder {
public:
    /// `context` takes warnings, and may be null.
    FieldDecoder(const Dialect& dialect, const TableSchema& schema, FieldMap map,
                 ExecutionContext* context = nullptr);
    const Record* decode(std::span<const Field> fields, bool isUtf8) override;

private:
    struct Step {
        std::size_t field;
        const detail::TypeNode* node;
        detail::Cell* cell;
    };

    /// False for a record to skip.
    [[nodiscard]] bool admits(std::span<const Field> fields) const;

    template <class Cpu>
    [[gnu::always_inline]] static inline void parseFields(FieldDecoder* self,
                                                          std::span<const Field> fields);
    void checkUtf8(std::span<const Field> fields) const;
    [[noreturn]] void refuseField(const Step& step, std::span<const Field> fields,
                                  const char* reason) const;

    void (*parseFields_)(FieldDecoder*, std::span<const Field>);
    Dialect dialect_;
    FieldMap map_;
    ExecutionContext* context_;
    CellParser parser_;
    Record record_;
    std::vector<detail::Cell> cells_;
    /// For each field that has a column.
    std::vector<Step> steps_;
    detail::Arena arena_;
};

class FieldPrinter : public RowPrinter {
public:
    /// `context` takes warnings, and may be null.
    FieldPrinter(Dialect dialect, TableSchema schema, ExecutionContext* context);
    void begin(wire::ByteBuffer& out) override;
    void print(const Record& record, wire::ByteBuffer& out) override;
    /// A row without a line end, in which line breaks are ordinary bytes.
    static FieldPrinter withoutLineEnds(Dialect dialect, TableSchema schema);

private:
    FieldPrinter(Dialect dialect, TableSchema schema, ExecutionContext* context, bool endsLines);
    void printHeader(wire::ByteBuffer& out);
    void printFirst(const Record& record, wire::ByteBuffer& out);
    void printFields(const Record& record, wire::ByteBuffer& out, bool quoteFirst);
    [[gnu::always_inline]] inline void printField(const Record& record, std::size_t i,
                                                  wire::ByteBuffer& out, bool quoteFirst);
    /// Prints the fields from `i` on, each with a delimiter after it, while they are simple and
    /// need at most quotes around them. Returns the next.
    template <class Cpu>
    [[gnu::always_inline]] static inline std::size_t printSimple(const FieldPrinter* self,
                                                                 const Record* record,
                                                                 std::size_t i,
                                                                 wire::ByteBuffer* out);
    /// Prints a nested value as a quoted field, in one pass. If it turns out to need no quotes, it
    /// is left without them, and the result is false.
    bool printQuotedJson(const detail::Cell& cell, const detail::TypeNode& node,
                         wire::ByteBuffer& out);
    /// Makes the field from `start` to the end of `out` safe to read back.
    void protect(wire::ByteBuffer& out, std::size_t start, bool isLast);

    std::size_t (*printSimple_)(const FieldPrinter*, const Record*, std::size_t, wire::ByteBuffer*);
    Dialect dialect_;
    TableSchema schema_;
    ExecutionContext* context_;
    std::string lineEnd_;
    CellPrinter printer_;
    ByteSet<4> marks_;
    /// The types whose text may need protection.
    std::uint32_t riskyTypes_;
    /// Those for printQuotedJson().
    std::uint32_t quotedJsonTypes_;
    /// Whether printSimple() applies.
    bool isOrdinary_;
    wire::ByteBuffer scratch_;
    bool awaitsFirstRow_ = false;
    bool warnedOfEmpty_ = false;
};

/// Finds a file's delimiter, titles and header, as far as `dialect` leaves them open.
TextLayout inspectDelimited(Dialect dialect, TextBuffer& text, ExecutionContext& context,
                            const DataAttributes& attributes);

std::shared_ptr<const StorageHandler> makeDelimitedHandler(Flavor flavor);

}  // namespace odps::io
