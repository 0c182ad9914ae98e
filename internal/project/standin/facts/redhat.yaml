architecture: x86_64
kernelmajversion: "5.14"
kernelrelease: 5.14.0-1
kernelversion: 5.14.0
lsbdistcodename: Plow
lsbdistid: RedHat
lsbdistrelease: "9.5"
lsbmajdistrelease: "9"
operatingsystem: RedHat
operatingsystemmajrelease: "9"
operatingsystemrelease: "9.5"
os:
  architecture: x86_64
  distro:
    codename: Plow
    description: RedHat 9.5
    id: RedHat
    release: {full: "9.5", major: "9", minor: "5"}
  family: RedHat
  hardware: x86_64
  name: RedHat
  release: {full: "9.5", major: "9", minor: "5"}
  selinux: {config_mode: enforcing, config_policy: targeted, current_mode: enforcing, enabled: true, enforced: true}
osfamily: RedHat
package_provider: dnf
systemd_version: "252"
