package stdlib

import (
	"path"
	"strings"

	"puppet-impact/internal/ruby"
	"puppet-impact/internal/ruby/native"
)

func definePathMethods(file *ruby.Class) {
	file.SetConst("SEPARATOR", ruby.NewString("/"))
	file.SetConst("PATH_SEPARATOR", ruby.NewString(":"))
	file.SetConst("ALT_SEPARATOR", ruby.Nil)
	native.Static(file, "dirname", 1, 2, func(c native.Call) ruby.Value {
		name := c.AsPath(c.Args[0])
		levels := 1
		if len(c.Args) == 2 {
			if levels = c.AsInt(c.Args[1]); levels < 0 {
				c.Raise(ruby.ArgumentError, "negative level: %d", levels)
			}
		}
		for range min(levels, len(name)+1) {
			c.Spend(1 + len(name)/16)
			name = dirname(name)
		}
		return ruby.NewString(name)
	})
	native.Static(file, "extname", 1, 1, func(c native.Call) ruby.Value {
		if extension := extname(c.AsPath(c.Args[0])); extension != "" {
			return ruby.NewString(extension)
		}
		return ruby.NewBinary("") // as in Ruby, and it shows in a catalog
	})
	native.Static(file, "basename", 1, 2, func(c native.Call) ruby.Value {
		name := basename(c.AsPath(c.Args[0]))
		suffix := ""
		if len(c.Args) == 2 {
			if suffix = c.Text(1); suffix == ".*" {
				suffix = extname(name)
			}
		}
		if name != suffix {
			name = strings.TrimSuffix(name, suffix)
		}
		return ruby.NewString(name)
	})
	native.Static(file, "split", 1, 1, func(c native.Call) ruby.Value {
		name := c.AsPath(c.Args[0])
		return ruby.NewStrings([]string{dirname(name), basename(name)})
	})
	native.Static(file, "absolute_path?", 1, 1, func(c native.Call) ruby.Value { return ruby.Bool(path.IsAbs(c.AsPath(c.Args[0]))) })
	native.Static(file, "join", 0, ruby.Variadic, joinPath)
	// The working directory is the repo, whose paths stay relative.
	native.Static(file, "expand_path absolute_path", 1, 2, func(c native.Call) ruby.Value {
		name := c.AsPath(c.Args[0])
		if strings.HasPrefix(name, "~") {
			return c.Outside("File.expand_path", process)
		}
		if !path.IsAbs(name) && c.Arg(1) != ruby.Nil {
			name = path.Join(c.AsPath(c.Args[1]), name)
		}
		return ruby.NewString(path.Clean(name))
	})
}

func joinPath(c native.Call) ruby.Value {
	joined := ""
	for i, item := range c.AsArray(c.Call(ruby.NewArray(c.Args...), "flatten")).Items {
		part := c.AsPath(item)
		if strings.HasPrefix(part, "/") {
			joined = strings.TrimRight(joined, "/")
		} else if i > 0 && !strings.HasSuffix(joined, "/") {
			joined += "/"
		}
		joined += part
		c.Spend(len(joined) / 16)
	}
	return ruby.NewString(joined)
}

func basename(name string) string {
	if name == "" {
		return ""
	}
	return path.Base(name)
}

// dirname differs from path.Dir in that it ignores a final slash and does not tidy what is left.
func dirname(name string) string {
	rest := strings.TrimLeft(name, "/")
	dir, _ := path.Split(strings.TrimRight(rest, "/"))
	switch dir = strings.TrimRight(dir, "/"); {
	case rest != name:
		return "/" + dir
	case dir == "":
		return "."
	}
	return dir
}

func extname(name string) string { return path.Ext(strings.TrimLeft(basename(name), ".")) }
