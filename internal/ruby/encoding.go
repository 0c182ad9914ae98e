package ruby

import (
	"strings"
	"unicode/utf8"

	"puppet-impact/internal/base/rubytext"
)

// The Data of an Encoding is its name.
const (
	utf8Name   = "UTF-8"
	binaryName = "ASCII-8BIT"
)

func (vm *VM) isBinaryEncoding(v Value) bool {
	if object, ok := v.(*Object); ok && object.class == EncodingClass {
		return object.Data == binaryName
	}
	switch strings.ToUpper(vm.AsText(v)) {
	case binaryName, "BINARY":
		return true
	case utf8Name:
		return false
	}
	vm.CannotRun("only the encodings UTF-8 and ASCII-8BIT are supported")
	return false
}

var newlineStyles = []struct {
	option Symbol
	pairs  []string
}{
	{"universal_newline", []string{"\r\n", "\n", "\r", "\n"}},
	{"crlf_newline", []string{"\n", "\r\n"}},
	{"cr_newline", []string{"\n", "\r"}},
}

// withText returns text that was made from s, and so is secret if s is.
func (vm *VM) withText(s *String, text string) *String {
	if vm.TaintOf(s) != 0 {
		return s.like(text).markWhole()
	}
	return s.like(text)
}

func defineEncoding() {
	binary := NewObject(EncodingClass, binaryName)
	EncodingClass.SetConst("UTF_8", NewObject(EncodingClass, utf8Name))
	EncodingClass.SetConst("ASCII_8BIT", binary)
	EncodingClass.SetConst("BINARY", binary)
	EncodingClass.DefineStatic("default_external", 0, 0, func(vm *VM, _ Value, _ []Value, _ *Proc) Value {
		return vm.Const("Encoding::UTF_8")
	})
	definer[*Object]{class: EncodingClass}.def("name to_s", 0, 0, func(c call[*Object]) Value { return NewString(c.self.Data.(string)) })

	definer[*Object]{class: EncodingClass}.def("inspect", 0, 0, func(c call[*Object]) Value { return NewString("#<Encoding:" + c.self.Data.(string) + ">") })

	open := definer[*String]{StringClass, true}
	open.def("encoding", 0, 0, func(c stringCall) Value {
		if c.self.binary {
			return c.Const("Encoding::BINARY")
		}
		return c.Const("Encoding::UTF_8")
	})
	open.edit("force_encoding", 1, 1, func(c stringCall) Value {
		if name, ok := c.args[0].(*String); ok && isASCIIName(name.Text()) && rubytext.IsASCII(c.self.Text()) {
			c.self.binary = false
			return c.self
		}
		c.self.binary = c.isBinaryEncoding(c.args[0])
		return c.self
	})
	open.def("b", 0, 0, func(c stringCall) Value {
		s := c.self.copy()
		s.binary = true
		return s
	})
	open.def("encode", 0, 3, func(c stringCall) Value {
		options := c.Dup(c.options()).(*Hash)
		s := c.self.copy()
		if converted := transcode(c, options); converted != nil {
			return converted
		}
		if len(c.args) > 0 {
			s.binary = c.isBinaryEncoding(c.args[0])
		}
		if style := options.Get(c.VM, Symbol("xml")); style != nil && options.Len() == 1 && !s.binary {
			text := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(s.Text())
			if style == Symbol("attr") {
				text = `"` + strings.NewReplacer(`"`, "&quot;", "'", "&apos;").Replace(text) + `"`
			}
			return c.withText(s, text)
		}
		for _, style := range newlineStyles {
			if v := options.Delete(c.VM, style.option); v != nil && Truthy(v) {
				s = c.withText(s, strings.NewReplacer(style.pairs...).Replace(s.Text()))
			}
		}
		plain := rubytext.IsASCII(s.Text()) || !s.binary && !c.self.binary && len(c.args) < 2 && utf8.ValidString(s.text)
		for key := range options.All(c.VM) {
			plain = plain && (key == Symbol("invalid") || key == Symbol("undef") || key == Symbol("replace"))
		}
		if !plain {
			c.CannotRun("converting between encodings is not supported")
		}
		return s
	})
	d := definer[*String]{class: StringClass}
	d.def("ascii_only?", 0, 0, func(c stringCall) Value { return Bool(rubytext.IsASCII(c.self.text)) })
	d.def("valid_encoding?", 0, 0, func(c stringCall) Value { return Bool(c.self.binary || utf8.ValidString(c.self.text)) })
}
