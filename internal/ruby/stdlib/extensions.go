package stdlib

import (
	"golang.org/x/text/unicode/norm"

	"puppet-impact/internal/ruby"
	"puppet-impact/internal/ruby/native"
)

// defineExtensions gives the core classes the methods that are written in Ruby.
func defineExtensions(time, file, cgi, erb *ruby.Class) {
	extend := native.Extensions("Extensions", librarySource("core"))
	extend(ruby.EnumerableModule, "ForEnumerable", "lazy chain chunk to_set")
	extend(ruby.EnumeratorClass, "ForEnumerator", "size +")
	extend(ruby.EnumeratorClass.Meta(), "ForEnumeratorClass", "produce")
	extend(ruby.ArrayClass, "ForArray", "deconstruct bsearch bsearch_index repeated_permutation repeated_combination to_csv")
	extend(ruby.RangeClass, "ForRange", "bsearch")
	extend(ruby.HashClass, "ForHash", "deconstruct_keys assoc rassoc rehash")
	extend(ruby.StructClass, "ForStruct", "deconstruct deconstruct_keys values_at dig")
	extend(ruby.IntegerClass, "ForInteger", "numerator denominator to_r rationalize gcdlcm allbits? anybits? nobits? quo coerce")
	extend(ruby.IntegerClass.Meta(), "ForIntegerClass", "sqrt")
	extend(ruby.FloatClass, "ForFloat", "quo coerce to_r rationalize numerator denominator")
	extend(ruby.StringClass, "ForString", "encode! scrub scrub! parse_csv to_r setbyte unicode_normalize! unicode_normalized? grapheme_clusters each_grapheme_cluster")
	extend(ruby.SymbolClass, "ForSymbol", "casecmp casecmp? intern")
	extend(ruby.MatchDataClass, "ForMatchData", "offset match match_length")
	extend(ruby.RegexpClass, "ForRegexp", "named_captures")
	extend(ruby.ProcClass, "ForProc", "curry")
	extend(ruby.KernelModule, "ForKernel", "pretty_inspect Rational")
	extend(time, "ForTime", `to_s inspect iso8601 xmlschema httpdate rfc2822 rfc822 asctime ctime to_f to_a to_date to_time - usec zone
		utc_offset gmt_offset sunday? monday? tuesday? wednesday? thursday? friday? saturday?`)
	extend(file.Meta(), "ForFileClass", "fnmatch? fnmatch")
	extend(cgi.Meta(), "ForCGIClass", "parse")
	extend(erb, "ForERB", "result_with_hash")
	native.Module(ruby.ObjectClass, "PP")
	for name, bits := range map[string]ruby.Int{"NOESCAPE": 1, "PATHNAME": 2, "DOTMATCH": 4, "CASEFOLD": 8, "EXTGLOB": 16} {
		file.SetConst("FNM_"+name, bits)
	}

	forms := map[string]norm.Form{"nfc": norm.NFC, "nfd": norm.NFD, "nfkc": norm.NFKC, "nfkd": norm.NFKD}
	native.Method(ruby.StringClass, "unicode_normalize", 0, 1, func(c native.Call) ruby.Value {
		form := norm.NFC
		ok := true
		if len(c.Args) > 0 {
			form, ok = forms[c.AsName(c.Args[0])]
		}
		if !ok {
			c.Raise(ruby.ArgumentError, "Invalid normalization form")
		}
		return ruby.NewString(form.String(c.AsText(c.Self)))
	})
}
