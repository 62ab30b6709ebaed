-- Tells a renamed file from a buffer that only got another name. Neovim has no event for that.

local M = {}

---@param path string
---@return string?
local function inode(path)
  local stat = vim.uv.fs_lstat(path)
  return stat and ("%.0f:%.0f"):format(stat.dev, stat.ino)
end

---The inodes of a file and of the folders above it, by path.
---@param path string
---@return table<string, string>
function M.of(path)
  local inodes = { [path] = inode(path) }
  for folder in vim.fs.parents(path) do
    inodes[folder] = inode(folder)
  end
  return inodes
end

---What was renamed on disk, if `old` is now `new`: the file itself, or a folder above it.
---@param inodes table<string, string> From `of(old)`, before the rename.
---@param old string
---@param new string
---@return lsp.FileRename?
function M.rename(inodes, old, new)
  local found
  while inodes[old] and inodes[old] == inode(new) and not inode(old) do
    found = { oldUri = vim.uri_from_fname(old), newUri = vim.uri_from_fname(new) }
    if vim.fs.basename(old) ~= vim.fs.basename(new) then
      break
    end
    old, new = vim.fs.dirname(old), vim.fs.dirname(new)
  end
  return found
end

return M
