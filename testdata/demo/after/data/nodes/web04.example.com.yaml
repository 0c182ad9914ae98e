---
# The payment terminals cannot speak TLS 1.3 yet.
profile::web::tls_protocols:
  - TLSv1.2
