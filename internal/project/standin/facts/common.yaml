# What all stand-ins share. Names are filled in for each node.
aio_agent_version: 8.10.0
augeas: {version: 1.14.1}
augeasversion: 1.14.1
disks:
  vda: {size: 40.00 GiB, size_bytes: 42949672960, type: ssd}
dmi:
  bios: {vendor: SeaBIOS, version: 1.16.0}
  manufacturer: QEMU
  product: {name: Standard PC, uuid: 00000000-0000-4000-8000-000000000001}
facterversion: 4.10.0
filesystems: ext4,vfat,xfs
fips_enabled: false
hardwareisa: x86_64
hardwaremodel: x86_64
id: root
identity: {gid: 0, group: root, privileged: true, uid: 0, user: root}
interfaces: eth0,lo
ipaddress: 192.0.2.10
ipaddress6: 2001:db8::10
is_pe: false
is_virtual: true
kernel: Linux
macaddress: "52:54:00:00:00:10"
manufacturer: QEMU
memory:
  swap: {total: 1.00 GiB, total_bytes: 1073741824}
  system: {available: 6.00 GiB, available_bytes: 6442450944, total: 8.00 GiB, total_bytes: 8589934592}
memorysize: 8.00 GiB
memorysize_mb: 8192.0
mountpoints:
  /: {device: /dev/vda1, filesystem: ext4, options: [rw], size_bytes: 42949672960}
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
path: /opt/puppetlabs/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
processorcount: 4
processors: {cores: 4, count: 4, isa: x86_64, models: [Virtual CPU, Virtual CPU, Virtual CPU, Virtual CPU], physicalcount: 1, threads: 1}
puppet_vardir: /opt/puppetlabs/puppet/cache
puppetversion: 8.10.0
root_home: /root
ruby: {platform: x86_64-linux, sitedir: /opt/puppetlabs/puppet/lib/ruby/site_ruby/3.2.0, version: 3.2.5}
service_provider: systemd
system_uptime: {days: 1, hours: 24, seconds: 86400, uptime: 1 day}
systemd: true
systemd_internal_services: {}
timezone: UTC
virtual: kvm
ssh:
  ecdsa: {key: AAAAstandin, type: ecdsa-sha2-nistp256, fingerprints: {sha1: SSHFP 3 1 00, sha256: SSHFP 3 2 00}}
  ed25519: {key: AAAAstandin, type: ssh-ed25519, fingerprints: {sha1: SSHFP 4 1 00, sha256: SSHFP 4 2 00}}
  rsa: {key: AAAAstandin, type: ssh-rsa, fingerprints: {sha1: SSHFP 1 1 00, sha256: SSHFP 1 2 00}}
