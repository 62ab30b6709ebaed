-- A tab page with two diff windows: a file without a run's change, and the file itself.
--
-- The left one follows whichever file is put in the right one, as by a quickfix command.

local change_rows = require("tephra.change_rows")
local marks = require("tephra.marks")
local text = require("tephra.text")

local api = vim.api

local M = {}

local NAMESPACE = api.nvim_create_namespace("tephra.diff_view")

---@class tephra.DiffView
---@field tab integer
---@field left integer
---@field right integer
---@field before integer The left window's buffer.
---@field compared? integer The right window's buffer, while the two are in diff mode.

---@type tephra.DiffView?
local view
---The run's files, by buffer.
---@type table<integer, tephra.RunFile>
local files = {}

---An empty buffer, for a file that has no text on disk to open.
---@param state string
---@param name string
---@return integer
local function stand_in(state, name)
  local buf = vim.fn.bufadd(("tephra://%s/%s"):format(state, name))
  -- It keeps an empty 'buftype', or a quickfix command would not reuse its window.
  vim.bo[buf].swapfile, vim.bo[buf].modifiable = false, false
  return buf
end

---@param file tephra.RunFile
---@return integer
function M.buffer_of(file)
  local has_text = not (file.change == "deleted" or file.folder or file.binary)
  return has_text and vim.uri_to_bufnr(file.uri) or stand_in(file.change, file.name)
end

---@param buf integer
---@param file tephra.RunFile
---@param side "before"|"after"
local function remark_on_hunks(buf, file, side)
  api.nvim_buf_clear_namespace(buf, NAMESPACE, 0, -1)
  for _, hunk in ipairs(file.hunks) do
    local has_left = hunk.moved and hunk.moved.direction == "to" and not hunk.conflict
    local remark = side == (has_left and "before" or "after") and change_rows.remark(hunk)
    if remark then
      local group = hunk.conflict and "TephraWarning" or "TephraMoved"
      local row = math.min(hunk[side].line, api.nvim_buf_line_count(buf)) - 1
      local chunks = { { "◂ " .. vim.fn.strtrans(remark), group } }
      api.nvim_buf_set_extmark(buf, NAMESPACE, row, 0, { virt_text = chunks, hl_mode = "combine" })
    end
  end
end

---Only the lines that differ are replaced, so that the window does not jump while the human types.
---@param buf integer
---@param lines string[]
local function set_lines(buf, lines)
  local old = api.nvim_buf_get_lines(buf, 0, -1, true)
  local shared, head, tail = math.min(#old, #lines), 0, 0
  while head < shared and old[head + 1] == lines[head + 1] do
    head = head + 1
  end
  while head + tail < shared and old[#old - tail] == lines[#lines - tail] do
    tail = tail + 1
  end
  vim.bo[buf].modifiable = true
  api.nvim_buf_set_lines(
    buf,
    head,
    #old - tail,
    true,
    vim.list_slice(lines, head + 1, #lines - tail)
  )
  vim.bo[buf].modifiable = false
end

---@param win integer
---@param command string
local function run_in(win, command)
  if api.nvim_win_is_valid(win) then
    api.nvim_win_call(win, function()
      vim.cmd(command)
    end)
  end
end

---@param this tephra.DiffView
local function stop_comparing(this)
  if this.compared and api.nvim_buf_is_valid(this.compared) then
    api.nvim_buf_clear_namespace(this.compared, NAMESPACE, 0, -1)
    marks.set_hidden(this.compared, false)
  end
  this.compared = nil
  -- With "!", the buffers that have left the windows leave the comparison too.
  run_in(this.right, "diffoff!")
end

---@param file tephra.RunFile
---@param buf integer
---@return string[]
local function lines_before(file, buf)
  local lines = file.change == "deleted" and vim.split(file.before, "\r?\n")
    or text.split(file.before, text.shape(buf))
  if lines[#lines] == "" then
    lines[#lines] = nil
  end
  return lines
end

---@param this tephra.DiffView
local function compare(this)
  local buf = api.nvim_win_get_buf(this.right)
  local file = files[buf]
  if not file or buf ~= this.compared then
    stop_comparing(this)
  end
  if not file then
    api.nvim_buf_clear_namespace(this.before, NAMESPACE, 0, -1)
    vim.bo[this.before].syntax = ""
    return set_lines(this.before, { "Nothing of this run is pending in the file beside." })
  end
  set_lines(this.before, lines_before(file, buf))
  remark_on_hunks(this.before, file, "before")
  remark_on_hunks(buf, file, "after")
  if this.compared then
    run_in(this.right, "diffupdate")
  else
    this.compared = buf
    -- A label on a line of its own would put the two sides out of step.
    marks.set_hidden(buf, true)
    -- Not 'filetype', which would start language servers and linters on the old text.
    vim.bo[this.before].syntax = vim.filetype.match({ filename = file.name })
      or vim.bo[buf].filetype
    vim.bo[this.before].tabstop = vim.bo[buf].tabstop
    run_in(this.left, "diffthis")
    run_in(this.right, "diffthis")
    -- Any motion brings the left window's cursor and scroll into line.
    run_in(this.right, vim.fn.mode(true) == "n" and "normal! zv" or "")
  end
end

---Give a file that was opened in the left window to the right one.
---@param this tephra.DiffView
local function keep_sides(this)
  local stray, cursor = api.nvim_win_get_buf(this.left), api.nvim_win_get_cursor(this.left)
  if stray ~= this.before then
    stop_comparing(this)
    api.nvim_win_set_buf(this.right, stray)
    api.nvim_win_set_cursor(this.right, cursor)
    api.nvim_win_set_buf(this.left, this.before)
    if api.nvim_get_current_win() == this.left then
      api.nvim_set_current_win(this.right)
    end
  end
end

---@param this tephra.DiffView
local function is_whole(this)
  return api.nvim_win_is_valid(this.left)
    and api.nvim_win_is_valid(this.right)
    and api.nvim_buf_is_loaded(this.before)
end

---@param this tephra.DiffView
local function dismantle(this)
  view = nil
  api.nvim_del_augroup_by_name("tephra.diff_view")
  stop_comparing(this)
  if not api.nvim_win_is_valid(this.right) and api.nvim_tabpage_is_valid(this.tab) then
    -- Closing the file closes the list beneath it too.
    run_in(api.nvim_tabpage_get_win(this.tab), "silent! cclose")
  end
  pcall(api.nvim_buf_delete, this.before, { force = true })
end

local function redraw()
  if view and not is_whole(view) then
    dismantle(view)
  elseif view and vim.fn.getcmdwintype() == "" then
    keep_sides(view)
    compare(view)
  end
end

---Whether the tab page exists.
function M.is_open()
  return view ~= nil and is_whole(view)
end

---Which of the two windows has the cursor, if either, and the run's file there.
---@return "before"|"after"|nil, tephra.RunFile?
function M.side_at_cursor()
  if view and is_whole(view) then
    local side = ({ [view.left] = "before", [view.right] = "after" })[api.nvim_get_current_win()]
    return side, files[api.nvim_win_get_buf(view.right)]
  end
end

---Go to the right window, in a new tab page if need be.
---@param on_typing fun() Called when the human changes the file.
function M.enter(on_typing)
  redraw()
  if view then
    return api.nvim_set_current_win(view.right)
  end
  vim.cmd.tabnew()
  vim.bo.bufhidden, vim.bo.buflisted = "wipe", false
  local before = api.nvim_create_buf(false, true)
  api.nvim_buf_set_name(before, "tephra://before the run")
  vim.bo[before].undolevels, vim.bo[before].modeline = -1, false
  local right = api.nvim_get_current_win()
  local left = api.nvim_open_win(before, false, { split = "left" })
  view = { tab = api.nvim_get_current_tabpage(), left = left, right = right, before = before }

  local group = api.nvim_create_augroup("tephra.diff_view", {})
  api.nvim_create_autocmd({ "BufWinEnter", "WinClosed" }, {
    group = group,
    -- Later, since a quickfix command places the cursor after this event.
    callback = vim.schedule_wrap(function()
      local same = view and is_whole(view) and api.nvim_win_get_buf(left) == before
      if not (view and same and api.nvim_win_get_buf(right) == view.compared) then
        redraw()
      end
    end),
  })
  api.nvim_create_autocmd({ "TextChanged", "TextChangedI" }, {
    group = group,
    callback = function(event)
      if view and event.buf == view.compared then
        on_typing()
      end
    end,
  })
end

---Close the buffer of a file that an undo has removed, unless the human has it open elsewhere.
---@param buf integer
---@param file tephra.RunFile
local function close_if_removed(buf, file)
  local removed = file.change == "created" and not vim.uv.fs_lstat(vim.uri_to_fname(file.uri))
  if not (removed and api.nvim_buf_is_loaded(buf)) or vim.bo[buf].modified then
    return
  end
  if view and is_whole(view) and api.nvim_win_get_buf(view.right) == buf then
    stop_comparing(view)
    api.nvim_win_set_buf(view.right, stand_in("removed", file.name))
  end
  if #vim.fn.win_findbuf(buf) == 0 then
    vim.cmd.bdelete(buf)
  end
end

---@param run_files tephra.RunFile[]
function M.set_files(run_files)
  local earlier = files
  files = {}
  for _, file in ipairs(run_files) do
    files[M.buffer_of(file)] = file
  end
  for buf, file in pairs(earlier) do
    if not files[buf] then
      close_if_removed(buf, file)
    end
  end
  redraw()
end

return M
