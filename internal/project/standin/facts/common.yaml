# What all stand-ins share. Names are filled in for each node.
aio_agent_version: 8.10.0
dmi:
  bios: {vendor: SeaBIOS, version: 1.16.0}
  manufacturer: QEMU
  product: {name: Standard PC, uuid: 00000000-0000-4000-8000-000000000001}
facterversion: 4.10.0
fips_enabled: false
hardwareisa: x86_64
hardwaremodel: x86_64
interfaces: eth0,lo
ipaddress: 192.0.2.10
ipaddress6: 2001:db8::10
is_pe: false
is_virtual: true
macaddress: "52:54:00:00:00:10"
manufacturer: QEMU
memory:
  swap: {total: 1.00 GiB, total_bytes: 1073741824}
  system: {available: 6.00 GiB, available_bytes: 6442450944, total: 8.00 GiB, total_bytes: 8589934592}
memorysize: 8.00 GiB
memorysize_mb: 8192.0
netmask: 255.255.255.0
networking:
  interfaces:
    eth0:
      <<: &address
        ip: 192.0.2.10
        ip6: 2001:db8::10
        mac: "52:54:00:00:00:10"
        mtu: 1500
        netmask: 255.255.255.0
        netmask6: "ffff:ffff:ffff:ffff::"
        network: 192.0.2.0
        network6: "2001:db8::"
      bindings: [{address: 192.0.2.10, netmask: 255.255.255.0, network: 192.0.2.0}]
      bindings6: [{address: "2001:db8::10", netmask: "ffff:ffff:ffff:ffff::", network: "2001:db8::", scope6: global}]
    lo:
      ip: 127.0.0.1
      mtu: 65536
      netmask: 255.0.0.0
      network: 127.0.0.0
      bindings: [{address: 127.0.0.1, netmask: 255.0.0.0, network: 127.0.0.0}]
  <<: *address
  primary: eth0
processorcount: 4
processors: {cores: 4, count: 4, isa: x86_64, models: [Virtual CPU, Virtual CPU, Virtual CPU, Virtual CPU], physicalcount: 1, threads: 1}
puppetversion: 8.10.0
system_uptime: {days: 1, hours: 24, seconds: 86400, uptime: 1 day}
timezone: UTC
virtual: kvm
ssh:
  ecdsa: {key: AAAAstandin, type: ecdsa-sha2-nistp256, fingerprints: {sha1: SSHFP 3 1 00, sha256: SSHFP 3 2 00}}
  ed25519: {key: AAAAstandin, type: ssh-ed25519, fingerprints: {sha1: SSHFP 4 1 00, sha256: SSHFP 4 2 00}}
  rsa: {key: AAAAstandin, type: ssh-rsa, fingerprints: {sha1: SSHFP 1 1 00, sha256: SSHFP 1 2 00}}
