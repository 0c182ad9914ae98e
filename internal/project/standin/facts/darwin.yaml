# What macOS systems share.
filesystems: apfs,autofs,devfs
id: root
identity: {gid: 0, group: wheel, privileged: true, uid: 0, user: root}
kernel: Darwin
mountpoints:
  /: {device: /dev/disk1s1, filesystem: apfs, options: [local], size_bytes: 42949672960}
path: /opt/puppetlabs/bin:/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin
puppet_vardir: /opt/puppetlabs/puppet/cache
root_home: /var/root
ruby: {platform: x86_64-darwin, sitedir: /opt/puppetlabs/puppet/lib/ruby/site_ruby/3.2.0, version: 3.2.5}
service_provider: launchd
