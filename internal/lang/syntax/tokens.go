package syntax

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser/lexer"
)

// source is an expression cut into tokens.
type source struct {
	text     []rune
	tokens   []lexer.Token   // without the one for the end
	brackets []file.Location // from each opening bracket to its partner, in order of opening
}

// scan refuses the slips that show in the tokens alone, some of which the
// parser would accept with another meaning.
func scan(text string) (*source, *Error) {
	s := &source{text: []rune(text)}
	tokens, err := lexer.Lex(file.NewSource(text))
	if err != nil {
		return nil, s.explainCharacter(err)
	}
	s.tokens = slices.DeleteFunc(tokens, func(t lexer.Token) bool { return t.Kind == lexer.EOF })
	if len(s.tokens) == 0 {
		return nil, errorAt(0, "the expression is empty")
	}
	for i := range s.tokens {
		if err := s.checkToken(i); err != nil {
			return nil, err
		}
	}
	return s, s.pairBrackets()
}

// token returns the token at i, or the zero token beyond either end.
func (s *source) token(i int) lexer.Token {
	if i < 0 || i >= len(s.tokens) {
		return lexer.Token{}
	}
	return s.tokens[i]
}

func (s *source) written(t lexer.Token) string { return string(s.text[t.From:t.To]) }

// misspelt maps operators of other languages, and slips, to what was meant.
var misspelt = map[string]string{
	"&": "&&", "|": "||", "=": "==", "&=": "&&", "&&&": "&&", "|||": "||",
	"===": "==", "!==": "!=", "<>": "!=", "=<": "<=", "=!": "!=",
}

func (s *source) checkToken(i int) *Error {
	t, next := s.tokens[i], s.token(i+1)
	switch t.Kind {
	case lexer.Identifier:
		lower := strings.ToLower(t.Value)
		keyword := symbols[lower] != "" || lower == "true" || lower == "false"
		if keyword && lower != t.Value && !s.token(i-1).Is(lexer.Operator, ".") {
			return errorAt(t.From, "%s must be in lower case: write %s", t.Value, lower)
		}
	case lexer.Operator, lexer.Bracket:
		if next.Kind == lexer.Operator && next.From == t.To {
			if err := checkSymbol(t.From, t.Value+next.Value); err != nil {
				return err
			}
		}
		return checkSymbol(t.From, t.Value)
	}
	return nil
}

func checkSymbol(offset int, symbol string) *Error {
	if meant, ok := misspelt[symbol]; ok {
		return errorAt(offset, "%s is not an operator: write %s", symbol, meant)
	}
	switch symbol {
	case "=>", "->":
		return errorAt(offset, `%s is not an operator: write "a implies b" as !a || b, and "at least" as >=`, symbol).about(symbol)
	case ";":
		return errorAt(offset, "; cannot be part of an expression: remove it, or join conditions with && or ||")
	case "{", "}":
		return errorAt(offset, "braces cannot be part of an expression: group with ( and )")
	case "if", "else", "let":
		return errorAt(offset, "%q cannot be part of an expression: combine conditions with &&, || and !", symbol).about(symbol)
	}
	return nil
}

func (s *source) pairBrackets() *Error {
	partners := map[rune]string{'(': ")", '[': "]"}
	var open []int // indices into s.brackets
	for _, t := range s.tokens {
		switch {
		case t.Is(lexer.Bracket, "(", "["):
			if len(open) == MaxDepth {
				return errorAt(t.From, "brackets are nested deeper than the limit of %d", MaxDepth)
			}
			open = append(open, len(s.brackets))
			s.brackets = append(s.brackets, t.Location)
		case t.Is(lexer.Bracket) && len(open) == 0:
			return errorAt(t.From, "this %s closes nothing: remove it, or add its opening bracket", t.Value)
		case t.Is(lexer.Bracket):
			pair := &s.brackets[open[len(open)-1]]
			if want := partners[s.text[pair.From]]; t.Value != want {
				return errorAt(t.From, "expected %s here, not %s", want, t.Value)
			}
			pair.To, open = t.To, open[:len(open)-1]
		}
	}
	if len(open) > 0 {
		from := s.brackets[open[len(open)-1]].From
		return errorAt(from, "this %c is never closed: add %s", s.text[from], partners[s.text[from]])
	}
	return nil
}

// located returns the offset and the bare message of an error from expr-lang.
func (s *source) located(err error) (offset int, message string) {
	if e, ok := errors.AsType[*file.Error](err); ok {
		return min(max(e.From, 0), len(s.text)), e.Message
	}
	return 0, err.Error()
}

// lookalikes maps what word processors and mathematicians write to what was meant.
var lookalikes = map[rune]string{
	'≠': "!=", '≤': "<=", '≥': ">=", '¬': "!", '~': "!", '∧': "&&", '∨': "||", '–': "-", '—': "-", '−': "-",
}

// explainCharacter rewords an error of the lexer.
func (s *source) explainCharacter(err error) *Error {
	offset, message := s.located(err)
	switch {
	case message == "literal not terminated":
		return errorAt(offset, "a quoted text is never closed: add its closing quote")
	case strings.HasPrefix(message, "bad number syntax: "):
		return errorAt(offset, "%s is neither a number nor a name: write numbers without a unit",
			strings.TrimPrefix(message, "bad number syntax: "))
	case !strings.HasPrefix(message, "unrecognized character") || offset == len(s.text):
		return errorAt(offset, "%s", message)
	}
	r := s.text[offset]
	switch {
	case strings.ContainsRune("“”„‘’‚«»", r):
		return errorAt(offset, `%c is a curly quote: write a straight one, " or '`, r)
	case lookalikes[r] != "":
		return errorAt(offset, "%c is not an operator: write %s", r, lookalikes[r])
	case !unicode.IsGraphic(r):
		return errorAt(offset, "there is an invisible character (%U) here: remove it", r)
	}
	return errorAt(offset, "%c cannot be part of an expression", r)
}

// explain rewords an error of the parser.
func (s *source) explain(err error) *Error {
	offset, message := s.located(err)
	if strings.HasPrefix(message, "invalid ") && strings.Contains(message, " literal") {
		return errorAt(offset, "a number here is malformed or too large")
	}
	if !strings.HasPrefix(message, "unexpected ") {
		return errorAt(offset, "%s", message)
	}
	i := slices.IndexFunc(s.tokens, func(t lexer.Token) bool { return t.From == offset })
	if i < 0 || strings.HasSuffix(message, "EOF") {
		last := s.tokens[len(s.tokens)-1]
		return errorAt(last.From, "the expression ends after %s: something must follow it", s.written(last))
	}
	before, t := s.token(i-1), s.tokens[i]
	switch {
	case t.Is(lexer.Operator, ",") && before.Is(lexer.Number) && s.token(i+1).Is(lexer.Number):
		return errorAt(offset, "a decimal comma: write %s.%s", before.Value, s.token(i+1).Value)
	case t.Is(lexer.Operator, ","):
		return errorAt(offset, "a comma does not join conditions: write && or ||")
	case t.Is(lexer.Operator, "#"):
		return errorAt(offset, "# cannot start a comment inside an expression: move the comment out of the quotes")
	case i == 0:
		return errorAt(offset, "an expression cannot start with %s", s.written(t))
	case before.Is(lexer.Operator) || before.Is(lexer.Bracket, "(", "["):
		return errorAt(offset, "%s cannot follow %s: a name or a value is missing", s.written(t), s.written(before))
	}
	return errorAt(offset, "%s cannot follow %s: an operator such as && is missing", s.written(t), s.written(before)).about(s.written(t))
}
