shop::web::port: 8080
shop::web::db_password: placeholder-Zq81
