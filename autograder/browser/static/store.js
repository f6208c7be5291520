// The learner's progress.sqlite, stored as one value in IndexedDB. Its name does not
// depend on the site's path or version, so a site that is replaced or moved finds it again.

const DATABASE_NAME = "riskclust";
const OBJECT_STORE_NAME = "files";

/**
 * Call `transform(stored)`, and store any result under `name`. A browser runs one such
 * transaction at a time, across all tabs, and rolls back one whose tab or worker is terminated.
 */
export async function updateFile(name, transform) {
  const database = await new Promise((resolve, reject) => {
    const request = indexedDB.open(DATABASE_NAME, 1);
    request.onupgradeneeded = () => request.result.createObjectStore(OBJECT_STORE_NAME);
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
  try {
    await new Promise((resolve, reject) => {
      const transaction = database.transaction(OBJECT_STORE_NAME, "readwrite");
      const files = transaction.objectStore(OBJECT_STORE_NAME);
      transaction.oncomplete = resolve;
      transaction.onabort = () => reject(transaction.error);
      files.get(name).onsuccess = ({ target }) => {
        const changed = transform(target.result);
        if (changed) files.put(changed, name);
      };
    });
  } finally {
    database.close();
  }
}
