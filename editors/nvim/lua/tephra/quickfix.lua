-- A quickfix list that the plugin fills and refills.

local api, fn = vim.api, vim.fn

---@class tephra.Row
---@field key string The same for the same thing in every filling.
---@field item vim.quickfix.entry

---@class tephra.List
---@field private id integer?
---@field private rows table<string, tephra.Row>
local List = {}
List.__index = List

---@return tephra.List
function List.new()
  return setmetatable({ rows = {} }, List)
end

---Neovim keeps only the last few lists.
function List:exists()
  return self.id ~= nil and fn.getqflist({ id = self.id }).id == self.id
end

function List:is_current()
  return fn.getqflist({ id = 0 }).id == self.id
end

---The windows that show this list, in every tab page.
---@return integer[]
function List:windows()
  local buf = self:is_current() and fn.getqflist({ qfbufnr = 0 }).qfbufnr
  return buf and fn.win_findbuf(buf) or {}
end

---@param title string
function List:make_current(title)
  if not self:is_current() then
    fn.setqflist({}, " ", { nr = "$" })
    self.id = fn.getqflist({ id = 0 }).id
  end
  fn.setqflist({}, "a", { id = self.id, title = title })
end

---@param line integer
---@return string?
function List:key_at(line)
  return vim.tbl_get(fn.getqflist({ id = self.id, idx = line, items = 0 }), "items", 1, "user_data")
end

---@return any row Nil unless the cursor is in this list.
function List:row_at_cursor()
  local inside = vim.list_contains(self:windows(), api.nvim_get_current_win())
  return inside and self.rows[self:key_at(fn.line("."))] or nil
end

---Each cursor stays on its row, which the user may be about to undo. So does the current entry.
---@param rows tephra.Row[]
function List:fill(rows)
  local items, line_of = {}, {}
  self.rows = {}
  for line, row in ipairs(rows) do
    items[line] = vim.tbl_extend("error", row.item, { user_data = row.key })
    self.rows[row.key], line_of[row.key] = row, line
  end
  local function follow(line)
    return line_of[self:key_at(line)] or math.max(math.min(line, #rows), 1)
  end
  local views = {}
  for _, win in ipairs(self:windows()) do
    views[win] = api.nvim_win_call(win, fn.winsaveview)
    views[win].lnum = follow(views[win].lnum)
  end
  local current = follow(math.max(fn.getqflist({ id = self.id, idx = 0 }).idx, 1))
  fn.setqflist({}, "r", { id = self.id, items = items, idx = current })
  for win, view in pairs(views) do
    api.nvim_win_call(win, function()
      fn.winrestview(view)
    end)
  end
end

return List
