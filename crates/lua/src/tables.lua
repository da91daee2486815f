-- Tables as Karmada's Lua has them: `#t` is the highest index in use, and `next` gives the indexes in order, then the
-- other keys in the order that they were first set. Scripts cannot reach metatables, so every table has one of ours.
--
-- The records live in the table itself, under keys that no script can name:
--   t[TOP]     no index is above this
--   t[KEYS]    the other keys, both ways round: position to key, and key to position
--   t[SOURCE]  while a table is still unread, what to fill it from: a library, or the number of an input
local TOP, KEYS, SOURCE, number_text = ...

-- Every write to a table uses these, and a local is faster than a global.
local next = next
local rawget = rawget
local rawset = rawset
local setmetatable = setmetatable
local type = type
local insert = table.insert
local join = table.concat
local remove = table.remove
local sort = table.sort
local unpack = table.unpack
local max = math.max
local min = math.min
local modf = math.modf

-- From here up, Karmada treats a whole number as any other key.
local INDEX_LIMIT = 2 ^ 26

local function is_index(key)
  return type(key) == "number" and key >= 1 and key < INDEX_LIMIT and key % 1 == 0
end

-- Checks the type of an argument of the function `name`, and blames that function's caller.
local function expect(wanted, value, position, name)
  if type(value) ~= wanted then
    error("bad argument #" .. position .. " to '" .. name .. "' (" .. wanted .. " expected, got " .. type(value) .. ")", 3)
  end
  return value
end

-- Gives `t[TOP]`, and works it out if it is not recorded yet.
local function top_of(t)
  local top = t[TOP]
  if not top then
    top = 0
    for key in next, t do
      if is_index(key) and key > top then top = key end
    end
    rawset(t, TOP, top)
  end
  return top
end

-- Gives `t[KEYS]`. A table with no such record has only the keys that it was filled with, which are taken in sorted order.
local function keys_of(t)
  local keys = t[KEYS]
  if not keys then
    local count = 0
    keys = {}
    for key in next, t do
      if type(key) == "string" then
        count = count + 1
        keys[count] = key
      end
    end
    sort(keys)
    for position = 1, count do keys[keys[position]] = position end
    rawset(t, KEYS, keys)
  end
  return keys
end

local function length(t)
  local top = t[TOP] or top_of(t)
  while top > 0 and t[top] == nil do
    top = top - 1
    t[TOP] = top
  end
  return top
end

-- A script that has no way to `pairs` or `next` cannot see the order of keys, so its calls do not record it.
local keeping_order = true

-- The metatable of a table that holds its contents.
local Ordered = { __len = length }

function Ordered.__newindex(t, key, value)
  if key == nil or key ~= key then error("table index is " .. (key and "NaN" or "nil"), 2) end
  if value == nil then return end
  if is_index(key) then
    if key > (t[TOP] or top_of(t)) then t[TOP] = key end
  elseif keeping_order then
    local keys = t[KEYS] or keys_of(t)
    if not keys[key] then
      local position = #keys + 1
      keys[position] = key
      keys[key] = position
    end
  end
  rawset(t, key, value)
end

-- The running call's function that fills a table from an input.
local fill_input

-- Fills an unread table, which from then on is an ordinary one.
local function read(t)
  local source = rawget(t, SOURCE)
  if type(source) == "number" then
    fill_input(t, source)
  elseif source then
    for key, value in next, source do rawset(t, key, value) end
  end
  t[SOURCE] = nil
  return setmetatable(t, Ordered)
end

-- The metatable of a table that is filled when it is first used.
local Unread = {
  __index = function(t, key) return read(t)[key] end,
  __newindex = function(t, key, value) read(t)[key] = value end,
  __len = function(t) return length(read(t)) end,
}

-- In a table that is being constructed, each computed key is still a box: `{position, key}`. This puts each box at its
-- position in `written`.
local function place_boxes(t, written)
  for box in next, t do
    if type(box) == "table" then written[box[1]] = box end
  end
end

-- Moves a value from its box to the key in that box, and returns the key.
local function unbox(t, box)
  local key = box[2]
  local value = t[box]
  t[box] = nil
  t[key] = value
  return key
end

-- Finishes a table constructor. `written` lists its keys in order, with `false` for each computed one.
local function construct(t, written, any_computed)
  if any_computed then place_boxes(t, written) end
  if any_computed or written and keeping_order then
    local keys = {}
    local count = 0
    for position = 1, #written do
      local key = written[position]
      -- A key that is still `false` was given `nil`, which left no box.
      if key then
        if any_computed and type(key) == "table" then key = unbox(t, key) end
        if t[key] ~= nil and not (any_computed and is_index(key)) and not keys[key] then
          count = count + 1
          keys[count] = key
          keys[key] = count
        end
      end
    end
    t[KEYS] = keys
  end
  return setmetatable(t, Ordered)
end

-- Karmada's `next`.
local function successor(t, key)
  local keys = t[KEYS] or keys_of(t)
  local position = 0
  if key == nil or is_index(key) then
    for index = (key or 0) + 1, t[TOP] or top_of(t) do
      local value = t[index]
      if value ~= nil then return index, value end
    end
  else
    position = keys[key] or error("invalid key to 'next'", 2)
  end
  for later = position + 1, #keys do
    local value = t[keys[later]]
    if value ~= nil then return keys[later], value end
  end
  return nil
end

local function next_index(t, index)
  local value = t[index + 1]
  if value ~= nil then return index + 1, value end
end

-- The global functions on tables, and the library `table`.
local base = {}
local library = {}

function base.next(t, key)
  return successor(expect("table", t, 1, "next"), key)
end

function base.pairs(t)
  return successor, expect("table", t, 1, "pairs"), nil
end

function base.ipairs(t)
  return next_index, expect("table", t, 1, "ipairs"), 0
end

function base.unpack(t, first, last)
  local count = #expect("table", t, 1, "unpack")
  return unpack(t, first or 1, last or count)
end

function library.getn(t)
  return #expect("table", t, 1, "getn")
end

library.maxn = library.getn

function library.insert(t, ...)
  local count = #expect("table", t, 1, "insert")
  local given = select("#", ...)
  local position, value = ...
  if given == 0 then error("wrong number of arguments to 'insert'", 2) end
  if given == 1 then
    value = position
    position = count + 1
  else
    position = modf(expect("number", position, 2, "insert"))
    if position >= 1 and position <= count then
      insert(t, position, value)
      t[TOP] = count + 1
      return
    end
  end
  t[position] = value
end

function library.remove(t, position)
  local count = #expect("table", t, 1, "remove")
  position = position == nil and count or modf(expect("number", position, 2, "remove"))
  if position < 1 then position = count end
  if count == 0 or position > count then return nil end
  return remove(t, position)
end

function library.concat(t, separator, first, last)
  local count = #expect("table", t, 1, "concat")
  local parts = {}
  if type(separator) == "number" then separator = number_text(separator) end
  first = first == nil and 1 or modf(expect("number", first, 3, "concat"))
  if last == nil and (first < 1 or first > count) then return "" end
  last = last == nil and count or modf(expect("number", last, 4, "concat"))
  first = max(min(first, count), 1)
  last = min(last, count)
  for index = first, last do
    local value = t[index]
    if type(value) == "number" then
      if first == last then return value end -- Karmada leaves a lone number as it is.
      value = number_text(value)
    elseif type(value) ~= "string" then
      error("invalid value (" .. type(value) .. ") at index " .. index .. " in table for 'concat'", 2)
    end
    parts[#parts + 1] = value
  end
  return join(parts, separator)
end

local function ascending(a, b)
  return a < b
end

-- A stable merge sort, written in Lua so that the time limit applies. Like Karmada, it sorts up to 12 elements by
-- insertion. `spare` holds the left half while the halves are merged.
local function sort_range(t, first, last, before, spare)
  if last - first < 12 then
    for unsorted = first + 1, last do
      for index = unsorted, first + 1, -1 do
        if not before(t[index], t[index - 1]) then break end
        t[index], t[index - 1] = t[index - 1], t[index]
      end
    end
    return
  end
  local middle = modf((first + last) / 2)
  sort_range(t, first, middle, before, spare)
  sort_range(t, middle + 1, last, before, spare)
  for index = first, middle do spare[index] = t[index] end
  local left = first
  local right = middle + 1
  while left <= middle do
    local index = left + right - middle - 1
    if right <= last and before(t[right], spare[left]) then
      t[index] = t[right]
      right = right + 1
    else
      t[index] = spare[left]
      left = left + 1
    end
  end
end

function library.sort(t, before)
  local count = #expect("table", t, 1, "sort")
  sort_range(t, 1, count, before == nil and ascending or expect("function", before, 2, "sort"), {})
end

return {
  Ordered = Ordered,
  Unread = Unread,
  base = base,
  library = library,
  construct = construct,
  expect = expect,
  copy_when_read = function(source) return setmetatable({ [SOURCE] = source }, Unread) end,
  fill_inputs_with = function(fill) fill_input = fill end,
  keep_order = function(wanted) keeping_order = wanted end,
}
