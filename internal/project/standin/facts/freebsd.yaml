# What FreeBSD systems share.
id: root
identity: {gid: 0, group: wheel, privileged: true, uid: 0, user: root}
kernel: FreeBSD
path: /sbin:/bin:/usr/sbin:/usr/bin:/usr/local/sbin:/usr/local/bin
puppet_vardir: /var/puppet
root_home: /root
service_provider: freebsd
