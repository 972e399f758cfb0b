import { withoutExtension } from '../../base/paths.ts';
import { captured, type Manifest } from '../common/manifest.ts';
import { projectsIn } from './msbuild.ts';

export const manifest: Manifest = {
  name: '*.csproj',
  read(text, fileName) {
    const xml = text.replace(/<!--.*?-->/gs, '');
    return {
      name: withoutExtension(fileName),
      frameworks: captured(xml, /<TargetFramework(?:s|Version)?\b[^>]*>([^<]+)/g).flatMap((list) => list.split(';')),
      projects: captured(xml, /<ProjectReference\s[^>]*?Include="(?:[^"]*[\\/])?([^"\\/]+)\.\w+"/g),
      packages: captured(xml, /<PackageReference\s[^>]*?Include="([^"]+)"/g),
    };
  },
  solution: { name: /\.slnx?$/i, projectsIn },
};
