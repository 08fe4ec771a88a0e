import { Image } from '../../protocol/conversation';
import { MAX_MESSAGE_BYTES, MIB } from '../../protocol/limits';
import { draft } from '../state/unsent';

export const IMAGE_TYPES = Image.shape.mediaType.options;

/** Adds image files to the draft. One that cannot be added does not keep the others out. */
export async function attach(files: File[]): Promise<void> {
  const problems = [];
  for (const file of files) {
    const mediaType = IMAGE_TYPES.find((type) => type === file.type);
    const used = draft.value.images.reduce((sum, { data }) => sum + data.length, 0);
    if (!mediaType) {
      problems.push(`${file.name} is not a PNG, JPEG, GIF or WebP image. Mention other files with @.`);
    } else if (used + (file.size * 4) / 3 > MAX_MESSAGE_BYTES) {
      problems.push(`${file.name} would make this message larger than ${MAX_MESSAGE_BYTES / MIB} MB.`);
    } else if (!(await isReadable(file))) {
      problems.push(`${file.name} is damaged, or is not an image.`);
    } else {
      const data = await base64Of(file);
      draft.patch({ images: [...draft.value.images, { mediaType, data }] });
    }
  }
  if (problems.length > 0) throw new Error(problems.join(' '));
}

function isReadable(image: File): Promise<boolean> {
  return createImageBitmap(image).then(
    (bitmap) => {
      bitmap.close();
      return true;
    },
    () => false,
  );
}

function base64Of(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve((reader.result as string).replace(/^.*?,/, ''));
    reader.onerror = () => reject(new Error(`${file.name} could not be read.`));
    reader.readAsDataURL(file);
  });
}
