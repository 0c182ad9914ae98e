architecture: amd64
kernelmajversion: "6.12"
kernelrelease: 6.12.0-1
kernelversion: 6.12.0
lsbdistcodename: trixie
lsbdistid: Debian
lsbdistrelease: "13.1"
lsbmajdistrelease: "13"
operatingsystem: Debian
operatingsystemmajrelease: "13"
operatingsystemrelease: "13.1"
os:
  architecture: amd64
  distro:
    codename: trixie
    description: Debian 13.1
    id: Debian
    release: {full: "13.1", major: "13", minor: "1"}
  family: Debian
  hardware: x86_64
  name: Debian
  release: {full: "13.1", major: "13", minor: "1"}
  selinux: {enabled: false}
osfamily: Debian
package_provider: apt
systemd_version: "257"
