package ruby

import (
	"encoding/base64"
	"encoding/hex"
	"iter"
	"math/big"
	"slices"
	"strconv"
	"strings"
)

// directive is one item of a format for pack or unpack.
type directive struct {
	letter byte
	// count is 1 unless it was written; all stands for "*".
	count     int
	all       bool
	bigEndian bool
}

var integerWidths = map[byte]int{'c': 1, 'C': 1, 's': 2, 'S': 2, 'n': 2, 'v': 2, 'l': 4, 'L': 4, 'i': 4, 'I': 4, 'N': 4, 'V': 4, 'q': 8, 'Q': 8}

func (vm *VM) directives(format string) iter.Seq[directive] {
	return func(yield func(directive) bool) {
		for format = strings.TrimLeft(format, blanks); format != ""; format = strings.TrimLeft(format, blanks) {
			d := directive{letter: format[0], count: 1, bigEndian: format[0]|0x20 == 'n'}
			format = format[1:]
			if integerWidths[d.letter] == 0 && strings.IndexByte("aAZHBmUx", d.letter) < 0 {
				vm.CannotRun("this directive of pack and unpack is not supported")
			}
			if format != "" && (format[0] == '>' || format[0] == '<') {
				d.bigEndian = format[0] == '>'
				format = format[1:]
			}
			rest := strings.TrimLeft(format, "0123456789")
			if n, err := strconv.Atoi(format[:len(format)-len(rest)]); err == nil {
				vm.Spend(n)
				d.count = n
			} else {
				rest, d.all = strings.CutPrefix(rest, "*")
			}
			format = rest
			if !yield(d) {
				return
			}
		}
	}
}

// of returns the count, or available for "*".
func (d directive) of(available int) int {
	if d.all {
		return available
	}
	return d.count
}

func definePack() {
	definer[*Array]{class: ArrayClass}.def("pack", 1, 1, packItems)
	d := definer[*String]{class: StringClass}
	d.def("unpack", 1, 1, func(c stringCall) Value {
		items := c.mapAll(unpack(c), c.mapped)
		return when(c.block == nil, items)
	})
	d.def("unpack1", 1, 1, func(c stringCall) Value { return append(unpack(c), Nil)[0] })
}

func packItems(c arrayCall) Value {
	items := c.self.Items
	format := c.text(0)
	next := func() (item Value) {
		if len(items) == 0 {
			c.Raise(ArgumentError, "too few arguments")
		}
		item = items[0]
		items = items[1:]
		return item
	}
	var out []byte
	for d := range c.directives(format) {
		switch {
		case d.letter == 'x':
			out = append(out, make([]byte, d.of(0))...)
		case d.letter == 'U':
			for range d.of(len(items)) {
				out = append(out, c.character(c.AsInt(next()), false).text...)
			}
		case integerWidths[d.letter] > 0:
			for range d.of(len(items)) {
				modulus := new(big.Int).Lsh(big.NewInt(1), uint(8*integerWidths[d.letter]))
				bytes := modulus.Mod(c.asBig(next()), modulus).FillBytes(make([]byte, integerWidths[d.letter]))
				if !d.bigEndian {
					slices.Reverse(bytes)
				}
				out = append(out, bytes...)
			}
		default:
			text := c.AsText(next())
			c.spendBytes(len(text))
			out = append(out, packText(d, text)...)
		}
	}
	return &String{text: string(out), binary: !strings.HasPrefix(format, "U") && !strings.HasPrefix(format, "m")}
}

func packText(d directive, text string) string {
	fit := func(pad string, n int) string { return (text + strings.Repeat(pad, max(0, n-len(text))))[:n] }
	switch d.letter {
	case 'm':
		if d.count == 0 {
			return base64.StdEncoding.EncodeToString([]byte(text))
		}
		width := 45
		if d.count > 2 {
			width = d.count / 3 * 3
		}
		var out []byte
		for line := range slices.Chunk([]byte(text), width) {
			out = append(base64.StdEncoding.AppendEncode(out, line), '\n')
		}
		return string(out)
	case 'H', 'B':
		bits := 1
		digits := fit("0", d.of(len(text)))
		if d.letter == 'H' {
			bits = 4
		}
		out := make([]byte, (len(digits)*bits+7)/8)
		for i, digit := range []byte(digits) {
			if bits == 4 && isLetter(digit) {
				digit += 9
			}
			out[i*bits/8] |= digit & (1<<bits - 1) << (8 - bits - i*bits%8)
		}
		return string(out)
	case 'A':
		return fit(" ", d.of(len(text)))
	case 'Z':
		return fit("\x00", d.of(len(text)+1))
	}
	return fit("\x00", d.of(len(text)))
}

func unpack(c stringCall) (items []Value) {
	data := c.self.text
	c.Spend(len(data))
	for d := range c.directives(c.text(0)) {
		switch width := integerWidths[d.letter]; {
		case d.letter == 'x':
			if d.of(0) > len(data) {
				c.Raise(ArgumentError, "x outside of string")
			}
			data = data[d.of(len(data)):]
		case d.letter == 'U':
			for n := d.of(len(data)); n > 0 && data != ""; n-- {
				r := c.codePoint(NewString(data), data)
				items = append(items, Int(r))
				data = data[len(string(r)):]
			}
		case width > 0:
			for range d.of(len(data) / width) {
				if len(data) < width {
					items = append(items, Nil)
				} else {
					items = append(items, unpackInteger(d, []byte(data[:width])))
					data = data[width:]
				}
			}
		default:
			item, used := c.unpackText(d, data)
			items = append(items, item)
			data = data[used:]
		}
	}
	return items
}

func unpackInteger(d directive, bytes []byte) Value {
	if !d.bigEndian {
		slices.Reverse(bytes)
	}
	n := new(big.Int).SetBytes(bytes)
	if strings.IndexByte("csliq", d.letter) >= 0 && bytes[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(bytes))))
	}
	return NewInteger(n)
}

func (vm *VM) unpackText(d directive, data string) (item *String, used int) {
	switch d.letter {
	case 'm':
		return NewBinary(vm.decodeBase64(data, d.count == 0)), len(data)
	case 'H':
		n := min(d.of(2*len(data)), 2*len(data))
		return NewString(hex.EncodeToString([]byte(data[:(n+1)/2]))[:n]), (n + 1) / 2
	case 'B':
		bits := make([]byte, min(d.of(8*len(data)), 8*len(data)))
		for i := range bits {
			bits[i] = '0' + data[i/8]>>(7-i%8)&1
		}
		return NewString(string(bits)), (len(bits) + 7) / 8
	}
	text := data[:min(d.of(len(data)), len(data))]
	used = len(text)
	if end := strings.IndexByte(text, 0); d.letter == 'Z' && end >= 0 {
		text = text[:end]
		if d.all {
			used = end + 1
		}
	} else if d.letter == 'A' {
		text = strings.TrimRight(text, " \x00")
	}
	return NewBinary(text), used
}

// decodeBase64 skips what does not belong, unless strict.
func (vm *VM) decodeBase64(text string, strict bool) string {
	if strict {
		data, err := base64.StdEncoding.Strict().DecodeString(text)
		if err != nil || strings.ContainsAny(text, "\r\n") {
			vm.Raise(ArgumentError, "invalid base64")
		}
		return string(data)
	}
	var digits []byte
	for _, c := range []byte(text) {
		if isDigit(c) || isLetter(c) || c == '+' || c == '/' {
			digits = append(digits, c)
		} else if c == '=' && len(digits)%4 > 1 {
			break
		}
	}
	if len(digits)%4 == 1 {
		digits = digits[:len(digits)-1]
	}
	data, _ := base64.RawStdEncoding.AppendDecode(nil, digits) // every byte is a digit
	return string(data)
}
