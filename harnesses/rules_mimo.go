package harnesses

var mimoRules = Rules{}
