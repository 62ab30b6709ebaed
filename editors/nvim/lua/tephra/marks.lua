-- Shows where agents pasted and cut. Extmarks follow typing, and are no diagnostics.

local sync = require("tephra.sync")
local text = require("tephra.text")

local api = vim.api

local M = {}

local NAMESPACE = api.nvim_create_namespace("tephra.marks")
-- Below Tree-sitter's 100, so that pasted code keeps its colours.
local PRIORITY = 90
local LABELS = {
  pasted = { symbol = "▾ ", group = "TephraPastedLabel" },
  cut = { symbol = "✂ ", group = "TephraCut" },
}

---@class tephra.Mark
---@field op integer
---@field kind "pasted"|"cut"
---@field range lsp.Range
---@field label? string

---What each extmark shows, by buffer and id.
---@type table<integer, table<integer, vim.api.keyset.set_extmark>>
local looks = {}
---@type table<integer, boolean>
local hidden = {}

---@param buf integer
---@param row integer
---@param column integer
---@param look vim.api.keyset.set_extmark
---@param extent? { id?: integer, end_row?: integer, end_col?: integer }
local function place(buf, row, column, look, extent)
  local options = vim.tbl_extend("error", hidden[buf] and {} or look, extent or {})
  options.strict, options.priority = false, PRIORITY
  looks[buf][api.nvim_buf_set_extmark(buf, NAMESPACE, row, column, options)] = look
end

---@param document tephra.Document
---@param mark tephra.Mark
---@param row integer
local function label(document, mark, row)
  local style = LABELS[mark.kind]
  local chunks = {
    { style.symbol .. vim.fn.strtrans(mark.label), style.group },
    { (" · :Tephra undo %d"):format(mark.op), "TephraHint" },
  }
  local last = document.shape.count - 1
  if row == 0 then
    -- A virtual line above the first stays out of sight.
    place(document.buf, 0, 0, { virt_text = chunks })
  else
    local options = { virt_lines = { chunks }, virt_lines_above = row <= last }
    place(document.buf, math.min(row, last), 0, options)
  end
end

---@param document tephra.Document
---@param mark tephra.Mark
local function draw(document, mark)
  local buf, shape = document.buf, document.shape
  local row, column = text.locate(buf, shape, mark.range.start)
  local labelled = type(mark.label) == "string"
  if labelled then
    label(document, mark, row)
  end
  if mark.kind == "pasted" then
    local end_row, end_column = text.locate(buf, shape, mark.range["end"])
    local look = { hl_group = "TephraPasted", hl_eol = true }
    place(buf, row, column, look, { end_row = end_row, end_col = end_column })
  elseif column > 0 or not labelled then
    local scissors = { { "✂", "TephraCut" } }
    local position = column > 0 and "inline" or "eol"
    place(
      buf,
      math.min(row, shape.count - 1),
      column,
      { virt_text = scissors, virt_text_pos = position }
    )
  end
end

---@param params { uri: string, version: integer, marks: tephra.Mark[] }
function M.show(params)
  local document = sync.find(params.uri)
  -- An empty list is right for any version.
  if document and (document.version == params.version or #params.marks == 0) then
    M.clear(document.buf)
    looks[document.buf] = {}
    for _, mark in ipairs(params.marks) do
      draw(document, mark)
    end
  end
end

---@param buf integer
function M.clear(buf)
  looks[buf] = nil
  api.nvim_buf_clear_namespace(buf, NAMESPACE, 0, -1)
end

---Hidden marks still follow the text.
---@param buf integer
---@param hide boolean
function M.set_hidden(buf, hide)
  hidden[buf] = hide or nil
  for _, mark in ipairs(api.nvim_buf_get_extmarks(buf, NAMESPACE, 0, -1, { details = true })) do
    local id, row, column, details = mark[1], mark[2], mark[3], assert(mark[4])
    local extent = { id = id, end_row = details.end_row, end_col = details.end_col }
    place(buf, row, column, looks[buf][id], extent)
  end
end

function M.clear_all()
  vim.iter(api.nvim_list_bufs()):each(M.clear)
end

-- The hub forgets a closed buffer's marks, but extmarks would outlive `:edit!` and `:file`.
api.nvim_create_autocmd({ "BufUnload", "BufFilePre" }, {
  group = api.nvim_create_augroup("tephra.marks", {}),
  callback = function(event)
    M.clear(event.buf)
  end,
})

return M
