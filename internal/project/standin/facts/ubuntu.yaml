architecture: amd64
kernelmajversion: "5.15"
kernelrelease: 5.15.0-1
kernelversion: 5.15.0
lsbdistcodename: jammy
lsbdistid: Ubuntu
lsbdistrelease: "22.04"
lsbmajdistrelease: "22.04"
operatingsystem: Ubuntu
operatingsystemmajrelease: "22.04"
operatingsystemrelease: "22.04"
os:
  architecture: amd64
  distro:
    codename: jammy
    description: Ubuntu 22.04
    id: Ubuntu
    release: {full: "22.04", major: "22.04"}
  family: Debian
  hardware: x86_64
  name: Ubuntu
  release: {full: "22.04", major: "22.04"}
  selinux: {enabled: false}
osfamily: Debian
package_provider: apt
systemd_version: "249"
