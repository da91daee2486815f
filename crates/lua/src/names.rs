//! The names that a script finds defined, for tools that check scripts without running them.

/// Every global that is defined when a script starts, those in [`UNAVAILABLE`] aside.
pub const GLOBALS: &[&str] = &[
    "_G", "_VERSION", "assert", "error", "ipairs", "math", "next", "os", "package", "pairs", "pcall", "print",
    "require", "select", "string", "table", "tonumber", "tostring", "type", "unpack", "xpcall",
];

/// Functions that are defined but raise an error, here as in Karmada.
pub const UNAVAILABLE: &[&str] = &[
    "collectgarbage",
    "dofile",
    "getfenv",
    "getmetatable",
    "load",
    "loadfile",
    "loadstring",
    "module",
    "newproxy",
    "package.loadlib",
    "rawequal",
    "rawget",
    "rawset",
    "setfenv",
    "setmetatable",
    "string.dump",
];

/// Functions that work here and in Karmada v1.10, but raise an error in Karmada v1.18.
pub const REFUSED_BY_KARMADA: &[&str] = &["string.gsub", "string.rep"];

/// The members of each library, those in [`UNAVAILABLE`] aside. `kube` is no global: it comes from `require`.
pub const LIBRARIES: &[(&str, &[&str])] = &[
    ("kube", &["accuratePodRequirements", "getPodDependencies", "getResourceQuantity", "resourceAdd"]),
    (
        "math",
        &[
            "abs",
            "acos",
            "asin",
            "atan",
            "atan2",
            "ceil",
            "cos",
            "cosh",
            "deg",
            "exp",
            "floor",
            "fmod",
            "frexp",
            "huge",
            "ldexp",
            "log",
            "log10",
            "max",
            "min",
            "mod",
            "modf",
            "pi",
            "pow",
            "rad",
            "random",
            "randomseed",
            "sin",
            "sinh",
            "sqrt",
            "tan",
            "tanh",
        ],
    ),
    ("os", &["date", "time"]),
    ("package", &["loaded", "preload"]),
    (
        "string",
        &[
            "byte", "char", "find", "format", "gfind", "gmatch", "gsub", "len", "lower", "match", "rep", "reverse",
            "sub", "upper",
        ],
    ),
    ("table", &["concat", "getn", "insert", "maxn", "remove", "sort"]),
];

/// Every global that is defined when a script starts, whether or not it can be used.
pub fn known_globals() -> impl Iterator<Item = &'static str> {
    GLOBALS.iter().chain(UNAVAILABLE).copied().filter(|name| !name.contains('.'))
}
