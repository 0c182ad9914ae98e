package printf

import (
	"math"
	"math/big"
	"strconv"
	"strings"
)

// numeral spells the argument as a number, with any zero padding but without spaces.
func (s spec) numeral(verb byte) (text string, err error) {
	if strings.IndexByte("diuxXobB", verb) >= 0 {
		var n *big.Int
		if n, err = s.arg.Integer(); err == nil {
			text = s.integer(n, verb|0x20)
		}
	} else {
		var f float64
		if f, err = s.arg.Float(); math.IsNaN(f) {
			return s.sign(false) + "NaN", err
		} else if math.IsInf(f, 0) {
			return s.sign(f < 0) + "Inf", err
		}
		text = s.float(f, verb|0x20)
	}
	if verb < 'a' {
		text = strings.ToUpper(text)
	}
	return text, err
}

func (s spec) sign(negative bool) string {
	switch {
	case negative:
		return "-"
	case s.plus:
		return "+"
	case s.space:
		return " "
	}
	return ""
}

func (s spec) integer(n *big.Int, verb byte) string {
	base := 10
	prefix := ""
	switch verb {
	case 'x':
		base = 16
		prefix = "0x"
	case 'o':
		base = 8
		prefix = "0"
	case 'b':
		base = 2
		prefix = "0b"
	}
	if !s.alt || n.Sign() == 0 {
		prefix = ""
	}
	head := s.sign(n.Sign() < 0) + prefix
	fill := "0"
	digits := new(big.Int).Abs(n).Text(base)
	least := s.precision
	switch {
	case n.Sign() < 0 && base != 10 && !s.plus && !s.space:
		// Ruby writes the two's complement, with dots for the endless run of ones on its left.
		fill = strconv.FormatInt(int64(base-1), base)
		power := new(big.Int).Exp(big.NewInt(int64(base)), big.NewInt(int64(len(digits)+1)), nil)
		digits = fill + strings.TrimLeft(power.Add(power, n).Text(base), fill)
		head = prefix + ".."
		least -= 2
		if base == 8 {
			head = ".."
		}
	case n.Sign() == 0 && s.precision == 0 && (!s.alt || base != 8):
		digits = ""
	case base == 8 && least > len(digits):
		head = s.sign(n.Sign() < 0)
	}
	if s.zero && !s.left && s.precision < 0 {
		least = s.width - len(head)
	}
	return head + strings.Repeat(fill, max(0, least-len(digits))) + digits
}

func (s spec) float(f float64, verb byte) string {
	head := s.sign(math.Signbit(f))
	size := math.Abs(f)
	precision := s.precision
	if precision < 0 && verb != 'a' {
		precision = 6
	}
	var digits, exponent string
	switch verb {
	case 'a':
		digits, exponent, _ = strings.Cut(strconv.FormatFloat(size, 'x', precision, 64)[2:], "p")
		head += "0x"
		exponent = "p" + exponent[:1] + strings.TrimPrefix(exponent[1:], "0")
	case 'g':
		digits, exponent = general(size, max(1, precision))
		if !s.alt && strings.Contains(digits, ".") {
			digits = strings.TrimSuffix(strings.TrimRight(digits, "0"), ".")
		}
	default:
		digits, exponent = splitExponent(rounded(size, verb, precision))
	}
	if whole, ok := s.exactInteger(size, verb); ok {
		digits = strings.TrimSuffix(whole+"."+strings.Repeat("0", precision), ".")
	} else if s.alt && !strings.Contains(digits, ".") {
		digits += "."
	}
	digits += exponent
	if s.zero && !s.left {
		head += strings.Repeat("0", max(0, s.width-len(head)-len(digits)))
	}
	return head + digits
}

// exactInteger returns the digits of an Integer under %f, where they would read otherwise as a Float.
func (s spec) exactInteger(size float64, verb byte) (digits string, ok bool) {
	if verb != 'f' || size < 1<<53 && !s.alt {
		return "", false
	}
	text, err := s.arg.Inspect()
	digits = strings.TrimPrefix(text, "-")
	return digits, err == nil && strings.Trim(digits, "0123456789") == ""
}

// rounded is strconv.FormatFloat, except that Ruby takes a short number that ends in 5 for an exact tie,
// and rounds it to the even digit: 2.55 becomes 2.6, although the float is a little less than 2.55.
func rounded(f float64, verb byte, precision int) string {
	const longestTie = 15
	digits, _ := splitExponent(strconv.FormatFloat(f, verb, -1, 64))
	whole, fraction, _ := strings.Cut(digits, ".")
	significant := strings.TrimLeft(whole+fraction, "0")
	if n := len(significant); len(fraction) == precision+1 && n > 1 && n <= longestTie && significant[n-1] == '5' {
		if odd := significant[n-2]%2 == 1; odd {
			f = math.Nextafter(f, math.Inf(1))
		} else {
			f = math.Nextafter(f, 0)
		}
	}
	return strconv.FormatFloat(f, verb, precision, 64)
}

// general picks between the fixed and the exponential form, as %g does.
func general(f float64, significant int) (digits, exponent string) {
	digits, exponent = splitExponent(rounded(f, 'e', significant-1))
	if power, _ := strconv.Atoi(exponent[1:]); power >= -4 && power < significant {
		return rounded(f, 'f', significant-1-power), ""
	}
	return digits, exponent
}

func splitExponent(text string) (digits, exponent string) {
	if i := strings.IndexByte(text, 'e'); i >= 0 {
		return text[:i], text[i:]
	}
	return text, ""
}

const blanks = " \t\n\v\f\r"

func cutSign(text string) (sign, rest string) {
	if text != "" && (text[0] == '-' || text[0] == '+') {
		return text[:1], text[1:]
	}
	return "", text
}

// ParseInteger is Ruby's Integer(text, base). With base 0 the prefix of the text decides.
func ParseInteger(text string, base int) (*big.Int, bool) {
	sign, digits := cutSign(strings.Trim(text, blanks))
	if len(digits) > 1 && digits[0] == '0' {
		if i := strings.IndexByte("xbod", digits[1]|0x20); i >= 0 {
			if named := [...]int{16, 2, 8, 10}[i]; base == 0 || base == named {
				base = named
				digits = digits[2:]
			}
		} else if base == 0 {
			base = 8
		}
	}
	if base == 0 {
		base = 10
	}
	if base < 2 || base > 36 || strings.ContainsAny(digits, "+-") || strings.Contains("_"+digits+"_", "__") {
		return nil, false
	}
	return new(big.Int).SetString(sign+strings.ReplaceAll(digits, "_", ""), base)
}

// ParseFloat is Ruby's Float(text).
func ParseFloat(text string) (float64, bool) {
	sign, digits := cutSign(strings.ToLower(strings.Trim(text, blanks)))
	allowed := "0123456789"
	if strings.HasPrefix(digits, "0x") {
		allowed += "abcdef"
		if !strings.Contains(digits, "p") {
			digits += "p0"
		}
	}
	isDigit := func(i int) bool { return i >= 0 && i < len(digits) && strings.IndexByte(allowed, digits[i]) >= 0 }
	for i := range len(digits) {
		if c := digits[i]; c == '_' && !isDigit(i-1) || (c == '_' || c == '.') && !isDigit(i+1) || c == 'n' {
			return 0, false
		}
	}
	f, err := strconv.ParseFloat(sign+strings.ReplaceAll(digits, "_", ""), 64)
	return f, err == nil || math.IsInf(f, 0)
}
