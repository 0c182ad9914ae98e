apt::purge_sources: true # want hiera/unknown-parameter
