-- Runs one call in globals of its own. A script shares nothing with other calls but functions, which it cannot change:
-- each library is a copy, made when it is first read.
--
-- The globals here are Lua 5.2's own, which no script can reach.
local tables, host, libraries, unavailable = ...

local fmod = math.fmod
local log = math.log
local modf = math.modf
local pi = math.pi
local construct = tables.construct
local copy_when_read = tables.copy_when_read
local expect = tables.expect
local caught = host.caught
local locate = host.locate
local gmatch_step = host.gmatch
local number_text = host.number_text
local string_metatable = getmetatable("")

-- The operators that `translate.rs` replaces.

-- `written` is the source of the operand, or empty if that is too long to quote.
local function text(value, written)
  local kind = type(value)
  if kind == "string" then return value end
  if kind == "number" then return number_text(value) end
  local subject = written == "" and "" or written .. ", which is "
  error("attempt to concatenate " .. subject .. "a " .. kind .. " value", 2)
end

local function operand(value)
  return tonumber(value) or error("attempt to perform arithmetic on a " .. type(value) .. " value")
end

local function modulo(dividend, divisor)
  if type(dividend) ~= "number" or type(divisor) ~= "number" then
    dividend = operand(dividend)
    divisor = operand(divisor)
  end
  local rest = fmod(dividend, divisor)
  if divisor > 0 and rest < 0 or divisor < 0 and rest > 0 then return rest + divisor end
  return rest
end

local function pack_arg(...)
  return construct({ n = select("#", ...), ... }, { "n" })
end

-- Globals.

local base = libraries._G
libraries._G = nil
for name, value in next, tables.base do base[name] = value end
base._VERSION = "Lua 5.1"
base.assert = assert
base.error = error
base.select = select
base.type = type

-- Turns the results of the real `pcall` into those that a script gets.
-- `caught` raises the error again if it is a broken limit, so that no script can carry on past one.
local function finish_pcall(handler, ok, ...)
  if ok then return true, ... end
  local problem = caught((...))
  if handler then
    ok, problem = pcall(handler, problem)
    if not ok then problem = caught(problem) end
  end
  return false, problem
end

function base.pcall(...)
  return finish_pcall(nil, pcall(...))
end

-- The handler runs after the stack has unwound: Lua would run it with the time limit's hook turned off.
function base.xpcall(body, handler)
  return finish_pcall(expect("function", handler, 2, "xpcall"), pcall(body))
end

-- Libraries.

libraries.table = tables.library
libraries.package = {}

-- Keeps the first result of `gmatch_step` for the next step, and passes the captures on.
local function advance(cursor, next_from, ...)
  cursor.from = next_from
  return ...
end

function libraries.string.gmatch(subject, pattern)
  local cursor = { from = 0 }
  gmatch_step(subject, pattern) -- This only checks the arguments.
  return function() return advance(cursor, gmatch_step(subject, pattern, cursor.from)) end
end

libraries.string.gfind = libraries.string.gmatch

local maths = { huge = 1.7976931348623157e308, mod = modulo }
libraries.math = maths
for name in ("abs acos asin atan atan2 ceil cos cosh exp floor fmod frexp ldexp max min modf pi pow sin sinh sqrt tan tanh")
  :gmatch("%S+")
do
  maths[name] = math[name]
end

function maths.deg(angle) return angle * 180 / pi end
function maths.rad(angle) return angle * pi / 180 end
function maths.log(x) return log(x) end

-- Rounds as Go does, which shows in `math.floor(math.log10(1000))`.
function maths.log10(x) return log(x) * 0.4342944819032518 end

-- Lehmer's generator, whose products are exact in a double. Every call starts it from the same seed.
local MODULUS = 2147483647
local FIRST_SEED = 1234567891
local seed

function maths.randomseed(value)
  seed = modf(fmod(expect("number", value, 1, "randomseed"), MODULUS)) % (MODULUS - 1) + 1
end

function maths.random(low, high)
  seed = seed * 48271 % MODULUS
  local fraction = (seed - 1) / (MODULUS - 1)
  if low == nil then return fraction end
  if high == nil then
    high = low
    low = 1
  end
  low = modf(expect("number", low, 1, "random"))
  high = modf(expect("number", high, 2, "random"))
  if low > high then error("bad argument to 'random' (interval is empty)", 2) end
  return low + modf(fraction * (high - low + 1))
end

-- Functions that exist only to raise an error.
for _, name in next, unavailable do
  local library, member = name:match("^(%a+)%.(%a+)$")
  local home = library and libraries[library] or base
  home[member or name] = function() error(name .. " is not available to scripts", 2) end
end

-- One call.

-- What each kind of script has beyond the base functions: libraries that are globals, and modules to `require`.
local KARMADA = {
  open = { math = maths, os = libraries.os, string = libraries.string, table = libraries.table },
  module = "kube",
}
local ARGO_OPEN = {
  open = { math = maths, os = libraries.open_os, string = libraries.string, table = libraries.table },
  module = "os",
}
local ARGO_CLOSED = { open = { table = libraries.table }, module = "os" }

-- Gives a script that can look names up at run time all of them, and the modules.
local function add_everything(globals, strings, dialect)
  for name, value in next, base do globals[name] = value end
  local loaded = { _G = globals, string = strings }
  local module = dialect.module
  for name, library in next, dialect.open do loaded[name] = loaded[name] or copy_when_read(library) end
  for name, library in next, loaded do globals[name] = library end
  local preload = construct({ [module] = function() return copy_when_read(libraries[module]) end })
  globals.package = construct({ loaded = construct(loaded), preload = preload, loadlib = libraries.package.loadlib })

  function globals.require(name)
    if not loaded[expect("string", name, 1, "require")] then
      local loader = preload[name]
      if not loader then error("module '" .. name .. "' not found; the only module is '" .. module .. "'", 2) end
      loaded[name] = loader(name) or loaded[name] or true
    end
    return loaded[name]
  end
end

-- The value of one predefined global, for a script that names it.
local function predefined(name, strings, dialect)
  if base[name] then return base[name] end
  if name == "string" then return strings end
  return dialect.open[name] and copy_when_read(dialect.open[name])
end

-- `mentioned` lists the predefined globals that the script names. It is nil if the script may use any.
local function fresh_globals(mentioned, dialect)
  local globals = {}
  -- The global `string` and the methods of strings are one table, so that a script can add a method.
  local strings = dialect.open.string and copy_when_read(libraries.string)
  string_metatable.__index = strings
  seed = FIRST_SEED
  if mentioned then
    for index = 1, #mentioned do
      local name = mentioned[index]
      globals[name] = predefined(name, strings, dialect)
    end
  else
    add_everything(globals, strings, dialect)
    construct(globals)
  end
  tables.keep_order(globals.pairs or globals.next)
  return globals
end

local function call_function(chunk, mentioned, entry, ...)
  local globals = fresh_globals(mentioned, KARMADA)
  chunk(globals, text, modulo, construct, pack_arg)()
  local found = globals[entry]
  if type(found) ~= "function" then
    host.forget_line()
    error("the script defines no function " .. entry, 0)
  end
  return found(...)
end

-- Argo CD takes the last of the values that a script returns.
local function last(...)
  if select("#", ...) > 0 then return (select(-1, ...)) end
end

local function call_top_level(chunk, mentioned, open_libs, object)
  local globals = fresh_globals(mentioned, open_libs and ARGO_OPEN or ARGO_CLOSED)
  globals.obj = object
  globals.actionParams = construct({})
  return last(chunk(globals, text, modulo, construct, pack_arg)())
end

-- Makes a function that returns as `xpcall` does. Its `fill` fills this call's unread inputs.
local function guarded(call)
  return function(fill, ...)
    tables.fill_inputs_with(fill)
    return xpcall(call, locate, ...)
  end
end

return { call_function = guarded(call_function), call_top_level = guarded(call_top_level) }
