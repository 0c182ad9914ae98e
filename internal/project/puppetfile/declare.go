package puppetfile

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"puppet-impact/internal/ruby"
)

var (
	titleSyntax = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:(\w+)[-/])?(\w+)$`) })
	// A semantic version, in which no number before a + has a leading zero.
	versionSyntax = sync.OnceValue(func() *regexp.Regexp {
		const number = `(0|[1-9]\d*)`
		const word = `(` + number + `|\d*[A-Za-z-][0-9A-Za-z-]*)`
		return regexp.MustCompile(`^` + number + `(\.` + number + `){2}(-` + word + `(\.` + word + `)*)?(\+[0-9A-Za-z-]+(\.[0-9A-Za-z-]+)*)?$`)
	})
)

// option is an argument of mod that is neither nil nor false.
type option struct {
	key, text string
	isSymbol  bool
}

func (o option) isTrue() bool {
	on, _ := strconv.ParseBool(o.text)
	return on
}

type options []option

// optionsOf reads the arguments of mod after the name. Anything but a hash is a version on the Forge.
func optionsOf(vm *ruby.VM, args []ruby.Value) (all options) {
	add := func(key string, v ruby.Value) {
		if ruby.Truthy(v) {
			_, isSymbol := v.(ruby.Symbol)
			all = append(all, option{key, vm.AsText(vm.ToS(v)), isSymbol})
		}
	}
	hasHash := false
	for _, arg := range args {
		hash, isHash := arg.(*ruby.Hash)
		if !isHash {
			add("version", arg)
			continue
		}
		hasHash = true
		for key, v := range hash.All(vm) {
			if symbol, ok := key.(ruby.Symbol); ok {
				add(string(symbol), v)
			}
		}
	}
	// A checksum is the only option that g10k takes for a Forge module, and r10k takes none after a version.
	hasChecksum := all.has("sha256sum")
	if len(args) > 1 && !hasChecksum {
		vm.Raise(ruby.ArgumentError, "mod takes a version or options, but not both")
	}
	if !hasHash || hasChecksum {
		all = append(all, option{key: "type", text: string(Forge)})
	}
	return all
}

// last returns the option that is written last of those with the given keys.
func (o options) last(keys ...string) (found option) {
	for _, candidate := range o {
		if slices.Contains(keys, candidate.key) {
			found = candidate
		}
	}
	return found
}

func (o options) has(key string) bool { return o.last(key).key != "" }

func (o options) source() Source {
	for _, source := range []Source{Git, SVN, Local} {
		if o.has(string(source)) {
			return source
		}
	}
	return Source(o.last("type").text)
}

func (r *reader) declare(vm *ruby.VM, title string, o options) {
	parts := titleSyntax().FindStringSubmatch(title)
	if parts == nil {
		vm.Raise(ruby.ArgumentError, "the module name %q must have the form name or owner-name", title)
	}
	module := &Module{Name: parts[2], Pin: r.pinOf(vm, parts[1], parts[2], o), Dir: r.moduleDir}
	_, module.Line = vm.Position()
	if line, repeated := r.declared[module.Name]; repeated {
		r.duplicate = module.Name
		vm.Raise(ruby.ArgumentError, "the module %s is declared on line %d already; keep one", module.Name, line)
	}
	if o.has("install_path") {
		module.Dir = path.Clean(o.last("install_path").text)
		// Where the environment lies is the server's choice, but its folder is in one called environments.
		mayBeInside := path.IsAbs(module.Dir) && strings.Contains(module.Dir, "/environments/")
		if !mayBeInside && !fs.ValidPath(module.Dir) {
			vm.Raise(ruby.ArgumentError, "the install_path of %s must be within the environment", module.Name)
		}
	}
	r.declared[module.Name] = module.Line
	r.Modules = append(r.Modules, module)
}

func (r *reader) pinOf(vm *ruby.VM, owner, name string, o options) Pin {
	pin := Pin{Source: o.source()}
	switch pin.Source {
	case Local:
	case Forge:
		if owner == "" {
			vm.Raise(ruby.ArgumentError, "the Forge module %s needs its owner, as in owner-%[1]s", name)
		}
		pin.Origin = owner + "-" + name
		if version := o.last("version"); !r.meansNewest(version) {
			pin.Version = version.text
			if version.isSymbol || !versionSyntax().MatchString(version.text) {
				vm.Raise(ruby.ArgumentError, "%q is no version of %s that r10k can install; write one such as '1.2.3', or :latest without quotes", version.text, name)
			}
		}
	case Git:
		ref := o.last("version", "branch", "tag", "commit", "ref")
		pin.Origin = o.last("git", "source").text
		pin.DefaultBranch = o.last("default_branch", "fallback").text
		pin.ControlBranch = r.isKeyword(ref, "control_branch") || o.last("link").isTrue()
		if !pin.ControlBranch {
			pin.Version = ref.text
			pin.Branch = ref.key == "branch" || (ref.key == "ref" || ref.key == "version") && !fixedRef.MatchString(ref.text)
		}
	case SVN, Tarball:
		pin.Origin = o.last("svn", "source").text
		pin.Version = o.last("version", "rev", "revision", "checksum").text
	default:
		vm.Raise(ruby.ArgumentError, "%s has no source that r10k knows; give a version, :git, :svn or :local", name)
	}
	return pin
}

// isForG10k reports whether the file shows that g10k deploys it, which is more lenient than r10k.
func (r *reader) isForG10k() bool { return len(r.G10k) > 0 }

// isKeyword reports whether an option is a symbol such as :latest. g10k takes it in quotes too.
func (r *reader) isKeyword(o option, word string) bool {
	return o.isSymbol && o.text == word || r.isForG10k() && strings.TrimPrefix(o.text, ":") == word
}

func (r *reader) meansNewest(version option) bool {
	return version.key == "" || r.isKeyword(version, "latest") || r.isForG10k() && r.isKeyword(version, "present")
}
