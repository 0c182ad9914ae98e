package stdlib

import (
	"puppet-impact/internal/ruby"
	"puppet-impact/internal/ruby/native"
)

// What the sandbox keeps Ruby from.
const (
	network  = "the network"
	programs = "to run a program"
	writing  = "to write files"
	process  = "the server's process environment"
)

func defineOutside() {
	native.Refused(ruby.ObjectClass, "Net OpenURI TCPSocket UDPSocket UNIXSocket TCPServer", network)
	native.Refused(ruby.ObjectClass, "Open3 PTY", programs)
	native.Refused(ruby.ObjectClass, "FileUtils Tempfile", writing)
	native.Refused(ruby.ObjectClass, "Etc Process", process)
	native.Class(ruby.ObjectClass, "SocketError", ruby.StandardError)
	for _, name := range []string{"Socket", "IPSocket", "Addrinfo"} {
		socket := native.Class(ruby.ObjectClass, name, ruby.ObjectClass)
		socket.SetConst("AF_INET", ruby.Int(2))
		socket.SetConst("AF_INET6", ruby.Int(10))
		native.Unknowns(socket, "getaddress getaddrinfo gethostbyname gethostname getnameinfo", "DNS")
	}
	resolv := native.Class(ruby.ObjectClass, "Resolv", ruby.ObjectClass)
	native.Class(resolv, "ResolvError", ruby.StandardError)
	native.Class(resolv, "ResolvTimeout", ruby.RuntimeError)
	native.Unknowns(resolv, "getaddress getaddresses getname getnames new", "DNS")
	native.Refused(resolv, "DNS Hosts", "DNS")
	embedLibrary(resolv, "IPv4 IPv6 AddressRegex", "resolv")

	for _, name := range []string{"system", "exec", "spawn", "fork"} {
		native.ModuleFunction(ruby.KernelModule, name, 0, ruby.Variadic, func(c native.Call) ruby.Value {
			// The program may be a script in the repo, so the result is not fixed by the arguments.
			return c.Refuse("Kernel#"+name, programs)
		})
	}
	defineEnvironment()

	timeout := native.Module(ruby.ObjectClass, "Timeout")
	native.Class(timeout, "Error", ruby.RuntimeError)
	native.Static(timeout, "timeout", 1, 3, func(c native.Call) ruby.Value { return c.Yield(c.Block, c.Args[0]) }).Transparent()
	mutex := native.Class(ruby.ObjectClass, "Mutex", ruby.ObjectClass)
	native.Method(mutex, "synchronize", 0, 0, func(c native.Call) ruby.Value { return c.Yield(c.Block) }).Transparent()
}

func defineEnvironment() {
	env := native.Module(ruby.ObjectClass, "ENV")
	native.Unknowns(env, "fetch key? has_key? include? to_h to_hash", process)
	native.Static(env, "[]= store delete", 1, 2, func(c native.Call) ruby.Value { return c.Refuse("ENV", process) })
	native.Static(env, "[]", 1, 1, func(c native.Call) ruby.Value {
		// stdlib reads this on every deprecation, and it decides nothing but a line in the log.
		if c.Text(0) == "STDLIB_LOG_DEPRECATIONS" {
			return ruby.Nil
		}
		return c.Outside("ENV", process)
	})
}
