include "shop::${facts['role']}"
