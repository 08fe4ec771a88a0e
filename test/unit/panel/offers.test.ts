import { expect, test } from 'vitest';
import { GetCatalog, SuggestFiles } from '../../../src/protocol/direct';
import { openPage } from './fake-host';

const catalog = { commands: ['mine-a', 'mine-b'].map((name) => ({ name })) };
const labelsOf = async (offer) => (await offer).completions.map(({ label }) => label);

test('the commands are fetched once for each command that is typed', async () => {
  const page = await openPage();
  const offers = ['mine', 'mine-a'].map((query) => page.offerFor({ sign: '/', query }));
  await page.answer(GetCatalog, catalog);
  expect(await Promise.all(offers.map(labelsOf))).toEqual([['/mine-a', '/mine-b'], ['/mine-a']]);
  await page.offerFor(undefined);
  void page.offerFor({ sign: '/', query: '' });
  expect(page.waiting(GetCatalog)).toHaveLength(1);
});

test.for([
  ['/', GetCatalog],
  ['@', SuggestFiles],
])(
  'after %s, a failure is shown, a refusal for Restricted Mode is not, and the next key asks again',
  async ([sign, request]) => {
    const page = await openPage();
    const errorFor = async (code) => {
      const offer = page.offerFor({ sign, query: '' });
      await page.refuse(request, 'Why', code);
      return (await offer).error;
    };
    const errors = [await errorFor('untrusted-workspace'), await errorFor('refused'), await errorFor('new-code')];
    expect(errors).toEqual([undefined, 'Why', 'Why']);
  },
);
