---
profile::web::port: 8443
