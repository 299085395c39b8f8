import { TstError } from '../../runtime/src/errors.js';

const CAUSES = new Map([
  ['ENOENT', 'there is no such file. Check the path'],
  ['ENOTDIR', 'there is no such file. Check the path'],
  ['EISDIR', 'it is a folder. Name a file'],
  ['EACCES', 'you have no permission to. Check its owner and mode'],
  ['ELOOP', 'its links form a loop. Check the path'],
  ['ENAMETOOLONG', 'the name is too long. Check the path'],
  ['Z_BUF_ERROR', 'the gzip data is cut short. Copy or download it again'],
  ['Z_DATA_ERROR', 'the gzip data is damaged. Copy or download it again'],
]);

/** The error to show for a failure to read `name`. */
export function readFailure(name: string, error: unknown): unknown {
  const code = (error as NodeJS.ErrnoException).code ?? '';
  const cause = CAUSES.get(code);
  return cause ? new TstError(`Cannot read ${name}: ${cause}.`, code === 'ENOENT' ? 'not-found' : 'usage') : error;
}

const WRITE_CAUSES = new Map([
  ...CAUSES,
  ['ENOENT', 'its folder does not exist. Make the folder first'],
  ['ENOTDIR', 'its path leads through a file. Check the path'],
  ['EEXIST', 'its path leads through a file. Check the path'],
  ['EROFS', 'the disk is read-only. Choose another place'],
  ['ENOSPC', 'the disk is full. Free some space'],
  ['EDQUOT', 'the disk quota is used up. Free some space'],
  ['EFBIG', 'the file would pass the size limit. Choose another disk'],
  ['EBUSY', 'it is a mount point, or in use. Choose a new folder inside it'],
]);

/** The error to show for a failure to write `name`. */
export function writeFailure(name: string, error: unknown): unknown {
  const { code = '', syscall, message } = error as NodeJS.ErrnoException;
  // A reader that has gone away is for the caller to judge.
  const other = syscall === undefined || code === 'EPIPE' ? undefined : `${message}. Choose another path`;
  const cause = WRITE_CAUSES.get(code) ?? other;
  return cause ? new TstError(`Cannot write ${name}: ${cause}.`, 'usage', { cause: error }) : error;
}
