import type { Identity } from "../shared/viewer-messages.ts";

interface Profile {
  id: string | null;
  name: string;
  email: null;
}

interface User {
  isOwner: () => Promise<boolean>;
  canEdit: () => Promise<boolean>;
  can: () => Promise<boolean>;
  id: () => Promise<string | null>;
  me: () => Promise<Profile & { isOwner: boolean; canEdit: boolean }>;
  profiles: (ids: string[]) => Promise<Record<string, Profile>>;
  search: (text: string) => Promise<Profile[]>;
}

/** Creates the members of `clax.user`. The embedded server has one user, who owns every artifact. */
export function createUser(getIdentity: () => Promise<Identity>): User {
  async function getOwner(): Promise<Profile> {
    const { id, name } = await getIdentity();
    return { id, name: name ?? "", email: null };
  }
  const resolveTrue = async (): Promise<boolean> => true;
  return {
    isOwner: resolveTrue,
    canEdit: resolveTrue,
    can: resolveTrue,
    id: async () => (await getOwner()).id,
    me: async () => ({ ...(await getOwner()), isOwner: true, canEdit: true }),
    async profiles(ids) {
      const owner = await getOwner();
      return Object.fromEntries(ids.map((id) => [id, id === owner.id ? owner : { id, name: "", email: null }]));
    },
    async search(text) {
      const owner = await getOwner();
      return owner.name !== "" && owner.name.toLowerCase().includes(text.toLowerCase()) ? [owner] : [];
    },
  };
}
