---
profile::db::backup_password: placeholder-2025
