---
profile::base::chrony_conf: /etc/chrony/chrony.conf
profile::base::packages:
  - dnsutils
