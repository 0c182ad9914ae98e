# What Linux systems share. The os fact and its legacy names are made from the table in systems.go.
augeas: {version: 1.14.1}
augeasversion: 1.14.1
disks:
  vda: {size: 40.00 GiB, size_bytes: 42949672960, type: ssd}
filesystems: ext4,vfat,xfs
id: root
identity: {gid: 0, group: root, privileged: true, uid: 0, user: root}
kernel: Linux
mountpoints:
  /: {device: /dev/vda1, filesystem: ext4, options: [rw], size_bytes: 42949672960}
path: /opt/puppetlabs/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
puppet_vardir: /opt/puppetlabs/puppet/cache
root_home: /root
ruby: {platform: x86_64-linux, sitedir: /opt/puppetlabs/puppet/lib/ruby/site_ruby/3.2.0, version: 3.2.5}
service_provider: systemd
systemd: true
systemd_internal_services: {}
kernelmajversion: "6.1"
kernelrelease: 6.1.0-1
kernelversion: 6.1.0
systemd_version: "252"
