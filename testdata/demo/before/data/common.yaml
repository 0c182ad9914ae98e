---
lookup_options:
  profile::base::packages:
    merge: unique

profile::base::packages:
  - curl
  - rsync

profile::base::time_servers:
  - ntp1.example.com
  - ntp2.example.com

profile::web::tls_protocols:
  - TLSv1.2
  - TLSv1.3
