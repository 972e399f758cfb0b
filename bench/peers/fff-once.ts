// A program that scans a tree with fff and prints the count for one query: INSTALL_DIR ROOT QUERY.
import { Finder } from './fff-finder.ts';

const [installDir = '', root = '', fuzzy = ''] = process.argv.slice(2);
console.log(new Finder(installDir, root).search({ fuzzy }).totalMatched);
process.exit();
