package stdlib

import (
	"cmp"
	"crypto/hmac"
	"crypto/md5"  //nolint:gosec // the code under review asks for it
	"crypto/sha1" //nolint:gosec // likewise
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"hash"
	"hash/adler32"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"

	"github.com/go-crypt/x/bcrypt"
	"github.com/go-crypt/x/crypt"
	"golang.org/x/crypto/pbkdf2"

	"puppet-impact/internal/ruby"
	"puppet-impact/internal/ruby/native"
)

var algorithms = map[string]func() hash.Hash{
	"MD5": md5.New, "SHA1": sha1.New, "SHA224": sha256.New224, "SHA256": sha256.New, "SHA384": sha512.New384, "SHA512": sha512.New,
}

// spellings are the ways to ask for a sum.
var spellings = map[string]func([]byte) ruby.Value{
	"digest":       func(sum []byte) ruby.Value { return ruby.NewBinary(string(sum)) },
	"hexdigest":    func(sum []byte) ruby.Value { return ruby.NewString(hex.EncodeToString(sum)) },
	"base64digest": func(sum []byte) ruby.Value { return ruby.NewString(base64.StdEncoding.EncodeToString(sum)) },
}

// digest is the state of a Digest or an HMAC.
type digest struct {
	algorithm func() hash.Hash
	keyed     bool
	key       string
	data      []byte
}

// Clone implements ruby.Cloner.
func (d *digest) Clone() any {
	clone := *d
	clone.data = slices.Clip(d.data)
	return &clone
}

func (d digest) sum(vm *ruby.VM) []byte {
	vm.Spend(len(d.data) / 16)
	var h hash.Hash
	if d.keyed {
		h = hmac.New(d.algorithm, []byte(d.key))
	} else {
		h = d.algorithm()
	}
	h.Write(d.data)
	return h.Sum(nil)
}

func defineDigests() {
	namespace := native.Module(ruby.ObjectClass, "Digest")
	openssl := native.Module(ruby.ObjectClass, "OpenSSL")
	base := native.Class(namespace, "Class", ruby.ObjectClass)
	defineDigestMethods(base)
	byName := native.Class(openssl, "Digest", base)
	keyed := native.Class(openssl, "HMAC", base)
	defineDigestClass(byName, 1, func(c native.Call) digest { return digest{algorithm: algorithmOf(c, c.Args[0])} })
	defineDigestClass(keyed, 2, func(c native.Call) digest {
		return digest{algorithm: algorithmOf(c, c.Args[0]), keyed: true, key: c.Text(1)}
	})
	// Unlike the class methods, new takes the key first.
	native.Static(keyed, "new", 2, 2, func(c native.Call) ruby.Value {
		return ruby.NewObject(keyed, &digest{algorithm: algorithmOf(c, c.Args[1]), keyed: true, key: c.Text(0)})
	})
	for name, algorithm := range algorithms {
		start := func(native.Call) digest { return digest{algorithm: algorithm} }
		defineDigestClass(native.Class(namespace, name, base), 0, start)
		defineDigestClass(native.Class(byName, name, byName), 0, start)
	}
	sha2 := native.Class(namespace, "SHA2", base)
	defineDigestClass(sha2, 0, func(native.Call) digest { return digest{algorithm: sha256.New} })
	native.Static(sha2, "new", 0, 1, func(c native.Call) ruby.Value {
		return ruby.NewObject(sha2, &digest{algorithm: algorithmOf(c, ruby.NewString("SHA"+cmp.Or(c.ToS(c.Arg(0)).Text(), "256")))})
	})
	native.Static(namespace, "hexencode", 1, 1, func(c native.Call) ruby.Value { return spellings["hexdigest"]([]byte(c.Text(0))) })
	defineKeyDerivation(openssl)
	native.Unknowns(native.Module(openssl, "Random"), "random_bytes", randomness)

	zlib := native.Module(ruby.ObjectClass, "Zlib")
	native.Static(zlib, "adler32", 1, 1, func(c native.Call) ruby.Value { return ruby.Int(adler32.Checksum([]byte(c.Text(0)))) })
	native.Static(zlib, "crc32", 0, 2, func(c native.Call) ruby.Value {
		start := 0
		if len(c.Args) == 2 {
			start = c.AsInt(c.Args[1])
		}
		return ruby.Int(crc32.Update(uint32(start), crc32.IEEETable, []byte(c.ToS(c.Arg(0)).Text()))) //nolint:gosec // a CRC has 32 bits
	})
	native.Method(ruby.StringClass, "crypt", 1, 1, cryptPassword)
}

// defineDigestClass defines the class methods, whose first setup arguments start reads.
func defineDigestClass(class *ruby.Class, setup int, start func(native.Call) digest) {
	native.Static(class, "new", setup, setup+1, func(c native.Call) ruby.Value {
		d := start(c)
		if len(c.Args) > setup {
			if !strings.HasPrefix(class.Name(), "OpenSSL") {
				c.CannotRun("%s.new with an argument is not supported", class.Name())
			}
			d.data = []byte(c.Text(setup))
		}
		return ruby.NewObject(class, &d)
	})
	for name, spell := range spellings {
		native.Static(class, name, setup+1, setup+1, func(c native.Call) ruby.Value {
			d := start(c)
			d.data = []byte(c.Text(setup))
			return spell(d.sum(c.VM))
		})
	}
}

func defineDigestMethods(class *ruby.Class) {
	state := func(c native.Call) *digest { return native.Data[*digest](c.VM, c.Self) }
	for name, spell := range spellings {
		native.Method(class, name, 0, 1, func(c native.Call) ruby.Value {
			d := state(c)
			if len(c.Args) == 1 {
				d.data = []byte(c.Text(0))
				defer func() { d.data = nil }()
			}
			return spell(d.sum(c.VM))
		})
	}
	native.Method(class, "to_s", 0, 0, func(c native.Call) ruby.Value { return spellings["hexdigest"](state(c).sum(c.VM)) })
	native.Method(class, "update <<", 1, 1, func(c native.Call) ruby.Value {
		text := c.Text(0)
		c.Spend(len(text) / 16)
		state(c).data = append(state(c).data, text...)
		return c.Self
	})
	native.Method(class, "reset", 0, 0, func(c native.Call) ruby.Value {
		state(c).data = nil
		return c.Self
	})
	native.Method(class, "digest_length size length", 0, 0, func(c native.Call) ruby.Value {
		return ruby.Int(state(c).algorithm().Size())
	})
}

func algorithmOf(c native.Call, v ruby.Value) func() hash.Hash {
	if _, ok := v.(*ruby.Object); ok {
		return native.Data[*digest](c.VM, v).algorithm
	}
	algorithm := algorithms[strings.ReplaceAll(strings.ToUpper(c.AsText(v)), "-", "")]
	if algorithm == nil {
		c.CannotRun("its digest algorithm is not supported")
	}
	return algorithm
}

func defineKeyDerivation(openssl *ruby.Class) {
	derive := func(c native.Call, salt, iterations, length, algorithm ruby.Value) ruby.Value {
		if salt == nil || iterations == nil || length == nil || algorithm == nil {
			c.Raise(ruby.ArgumentError, "missing keyword")
		}
		rounds := c.AsInt(iterations)
		size := c.AsInt(length)
		c.Spend(rounds)
		c.Spend(size)
		c.Spend(rounds * (size / md5.Size))
		return ruby.NewBinary(string(pbkdf2.Key([]byte(c.Text(0)), []byte(c.AsText(salt)), rounds, size, algorithmOf(c, algorithm))))
	}
	pkcs5 := native.Module(openssl, "PKCS5")
	native.Static(pkcs5, "pbkdf2_hmac", 5, 5, func(c native.Call) ruby.Value {
		return derive(c, c.Args[1], c.Args[2], c.Args[3], c.Args[4])
	})
	native.Static(pkcs5, "pbkdf2_hmac_sha1", 4, 4, func(c native.Call) ruby.Value {
		return derive(c, c.Args[1], c.Args[2], c.Args[3], ruby.NewString("SHA1"))
	})
	native.Static(native.Module(openssl, "KDF"), "pbkdf2_hmac", 2, 2, func(c native.Call) ruby.Value {
		return derive(c, c.Option("salt"), c.Option("iterations"), c.Option("length"), c.Option("hash"))
	})
}

const (
	md5SaltLength, shaSaltLength, bcryptSaltLength = 8, 16, 22
	shaRounds, leastSHARounds, mostSHARounds       = 5000, 1000, 999_999_999
)

// cryptPassword is crypt(3) as glibc and libxcrypt have it, without DES and yescrypt.
func cryptPassword(c native.Call) ruby.Value {
	password := []byte(c.AsText(c.Self))
	fields := strings.Split(c.Text(0), "$")
	if len(fields) < 3 || fields[0] != "" {
		c.CannotRun("this kind of salt for String#crypt is not supported")
	}
	kind := fields[1]
	salt := fields[2]
	rounds := shaRounds
	setting := ""
	if count, ok := strings.CutPrefix(salt, "rounds="); ok {
		if rounds, _ = strconv.Atoi(count); rounds < leastSHARounds || rounds > mostSHARounds || len(fields) < 4 || kind != "5" && kind != "6" {
			c.CannotRun("this kind of salt for String#crypt is not supported")
		}
		setting = salt + "$"
		salt = fields[3]
	}
	var key []byte
	c.Spend(rounds * (1 + len(password)/16))
	switch kind {
	case "1":
		salt = salt[:min(len(salt), md5SaltLength)]
		key = crypt.KeyMD5Crypt(password, []byte(salt))
	case "5", "6":
		salt = salt[:min(len(salt), shaSaltLength)]
		key = crypt.KeySHACrypt(algorithms[map[string]string{"5": "SHA256", "6": "SHA512"}[kind]], password, []byte(salt), rounds)
	case "2a", "2b", "2y":
		key = bcryptKey(c, password, salt, fields[len(fields)-1])
	}
	if key == nil {
		c.CannotRun("this kind of salt for String#crypt is not supported")
	}
	return ruby.NewBinary("$" + kind + "$" + setting + salt + "$" + string(key))
}

func bcryptKey(c native.Call, password []byte, cost, salt string) []byte {
	exponent, err := strconv.Atoi(cost)
	if err != nil || exponent < bcrypt.MinCost || exponent > bcrypt.MaxCost || len(salt) < bcryptSaltLength {
		return nil
	}
	c.Spend(500 << exponent)
	raw, err := bcrypt.Base64Decode([]byte(salt[:bcryptSaltLength]))
	if err != nil {
		return nil
	}
	key, err := bcrypt.Key(password, raw, exponent)
	if err != nil {
		return nil
	}
	return append(bcrypt.Base64Encode(raw), key...)
}
