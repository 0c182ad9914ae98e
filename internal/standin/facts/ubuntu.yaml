architecture: amd64
kernelmajversion: "6.8"
kernelrelease: 6.8.0-1
kernelversion: 6.8.0
lsbdistcodename: noble
lsbdistid: Ubuntu
lsbdistrelease: "24.04"
lsbmajdistrelease: "24.04"
operatingsystem: Ubuntu
operatingsystemmajrelease: "24.04"
operatingsystemrelease: "24.04"
os:
  architecture: amd64
  distro:
    codename: noble
    description: Ubuntu 24.04
    id: Ubuntu
    release: {full: "24.04", major: "24.04"}
  family: Debian
  hardware: x86_64
  name: Ubuntu
  release: {full: "24.04", major: "24.04"}
  selinux: {enabled: false}
osfamily: Debian
package_provider: apt
systemd_version: "255"
