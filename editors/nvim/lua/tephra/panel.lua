-- Read-only text in a window of its own.

local api = vim.api

local M = {}

local MAX_WIDTH = 84

---@class tephra.Panel
---@field lines string[]
---@field title string
---@field footer? string
---@field filetype? string
---@field corner "NE"|"SE"
---@field border_group? string

---@param lines string[]
---@param filetype? string
---@return integer buf
function M.buffer(lines, filetype)
  local buf = api.nvim_create_buf(false, true)
  api.nvim_buf_set_lines(buf, 0, -1, true, lines)
  local options = vim.bo[buf]
  options.bufhidden, options.modifiable, options.modeline = "wipe", false, false
  options.filetype = filetype or ""
  return buf
end

---@param diff string
---@return string[]
function M.diff_lines(diff)
  return vim.split(diff, "\r?\n", { trimempty = true })
end

---@param panel tephra.Panel
local function width_of(panel)
  local width = math.max(api.nvim_strwidth(panel.title), api.nvim_strwidth(panel.footer or "")) + 2
  for _, line in ipairs(vim.list_slice(panel.lines, 1, vim.o.lines)) do
    width = math.max(width, api.nvim_strwidth(line))
  end
  return math.max(math.min(width, MAX_WIDTH, vim.o.columns - 2), 1)
end

---@param footer string
local function footer_chunks(footer)
  return { { (" %s "):format(footer), "TephraHint" } }
end

---Float a panel in a corner, leaving focus where it is.
---@param panel tephra.Panel
---@return integer? win Nil where Neovim allows no new window.
function M.open(panel)
  local buf = M.buffer(panel.lines, panel.filetype)
  local opened, win = pcall(api.nvim_open_win, buf, false, {
    relative = "editor",
    anchor = panel.corner,
    row = panel.corner == "NE" and 0 or vim.o.lines - vim.o.cmdheight - 1,
    col = vim.o.columns,
    width = width_of(panel),
    height = 1,
    style = "minimal",
    border = "rounded",
    title = (" %s "):format(vim.fn.strtrans(panel.title)),
    footer = panel.footer and footer_chunks(panel.footer),
    focusable = panel.footer ~= nil,
    -- A passing notice goes on top of a question.
    zindex = panel.footer and 40 or 45,
    noautocmd = true,
  })
  if not opened then
    pcall(api.nvim_buf_delete, buf, {})
    return nil
  end
  local options = vim.wo[win][0]
  options.wrap, options.linebreak, options.foldenable = true, true, false
  if panel.border_group then
    options.winhighlight = ("FloatBorder:%s,FloatTitle:%s"):format(
      panel.border_group,
      panel.border_group
    )
  end
  local needed =
    api.nvim_win_text_height(win, { end_row = math.min(#panel.lines, vim.o.lines) - 1 })
  api.nvim_win_set_height(win, math.min(needed.all, math.max(math.floor(vim.o.lines / 2) - 4, 1)))
  return win
end

---@param win integer?
---@param footer string
function M.set_footer(win, footer)
  if win and api.nvim_win_is_valid(win) then
    api.nvim_win_set_config(win, { footer = footer_chunks(footer) })
  end
end

---@param win integer?
function M.close(win)
  if win and api.nvim_win_is_valid(win) then
    pcall(api.nvim_win_close, win, true)
  end
end

return M
