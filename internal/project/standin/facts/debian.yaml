architecture: amd64
kernelmajversion: "6.1"
kernelrelease: 6.1.0-1
kernelversion: 6.1.0
lsbdistcodename: bookworm
lsbdistid: Debian
lsbdistrelease: "12.8"
lsbmajdistrelease: "12"
operatingsystem: Debian
operatingsystemmajrelease: "12"
operatingsystemrelease: "12.8"
os:
  architecture: amd64
  distro:
    codename: bookworm
    description: Debian 12.8
    id: Debian
    release: {full: "12.8", major: "12", minor: "8"}
  family: Debian
  hardware: x86_64
  name: Debian
  release: {full: "12.8", major: "12", minor: "8"}
  selinux: {enabled: false}
osfamily: Debian
package_provider: apt
systemd_version: "252"
