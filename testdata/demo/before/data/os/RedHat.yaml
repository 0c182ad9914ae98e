---
profile::base::chrony_conf: /etc/chrony.conf
profile::base::packages:
  - bind-utils
