apt::purge: true # want hiera/type-mismatch
