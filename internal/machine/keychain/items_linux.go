package keychain

import (
	"errors"

	"github.com/99designs/keyring"
	"github.com/godbus/dbus"
	"github.com/gsterjov/go-libsecret"
)

const secretsInterface = "org.freedesktop.Secret."

// plainItems keeps Secret Service items as secret-tool does: the bare value,
// under the attributes service and account. The library wraps values in JSON of
// its own, so it serves only its own items, and a desktop with no collection yet.
type plainItems struct {
	keyring.Keyring
	bus     *dbus.Conn
	service *libsecret.Service
	session *libsecret.Session
}

func openPlainItems(library keyring.Keyring) (_ keyring.Keyring, err error) {
	items := plainItems{Keyring: library}
	if items.bus, err = dbus.SessionBus(); err != nil {
		return nil, err
	}
	if items.service, err = libsecret.NewService(); err != nil {
		return nil, err
	}
	items.session, err = items.service.Open()
	return items, err
}

func attributes(key string) map[string]string {
	return map[string]string{"service": Service, "account": key}
}

func (p plainItems) call(path dbus.ObjectPath, method string, args ...any) *dbus.Call {
	return p.bus.Object(libsecret.DBusServiceName, path).Call(secretsInterface+method, 0, args...)
}

// find unlocks the items that it returns.
func (p plainItems) find(key string) ([]dbus.ObjectPath, error) {
	var open, locked []dbus.ObjectPath
	if err := p.call(libsecret.DBusPath, "Service.SearchItems", attributes(key)).Store(&open, &locked); err != nil {
		return nil, err
	}
	for _, path := range locked {
		if err := p.service.Unlock(libsecret.NewItem(p.bus, path)); err != nil {
			return nil, err
		}
	}
	return append(open, locked...), nil
}

func (p plainItems) Get(key string) (keyring.Item, error) {
	paths, err := p.find(key)
	if err != nil {
		return keyring.Item{}, err
	}
	if len(paths) == 0 {
		return p.Keyring.Get(key)
	}
	secret, err := libsecret.NewItem(p.bus, paths[0]).GetSecret(p.session)
	return keyring.Item{Key: key, Data: secret.Value}, err
}

func (p plainItems) Set(item keyring.Item) error {
	var collection, created, prompt dbus.ObjectPath
	if err := p.call(libsecret.DBusPath, "Service.ReadAlias", "default").Store(&collection); err != nil {
		return err
	}
	if collection == "/" {
		return errors.Join(p.removeExcept(item.Key, ""), p.Keyring.Set(item))
	}
	if err := p.service.Unlock(libsecret.NewCollection(p.bus, collection)); err != nil {
		return err
	}
	properties := map[string]dbus.Variant{
		secretsInterface + "Item.Label":      dbus.MakeVariant(item.Label),
		secretsInterface + "Item.Attributes": dbus.MakeVariant(attributes(item.Key)),
	}
	secret := libsecret.NewSecret(p.session, []byte{}, item.Data, "text/plain")
	if err := p.call(collection, "Collection.CreateItem", properties, secret, true).Store(&created, &prompt); err != nil {
		return err
	}
	if created == "/" {
		answer, err := libsecret.NewPrompt(p.bus, prompt).Prompt()
		if err != nil {
			return err
		}
		if created, _ = answer.Value().(dbus.ObjectPath); len(created) <= 1 {
			return errors.New("storing the item was declined")
		}
	}
	return p.removeExcept(item.Key, created)
}

func (p plainItems) Remove(key string) error { return p.removeExcept(key, "") }

func (p plainItems) removeExcept(key string, kept dbus.ObjectPath) error {
	paths, err := p.find(key)
	for _, path := range paths {
		if path != kept {
			err = errors.Join(err, libsecret.NewItem(p.bus, path).Delete())
		}
	}
	if wrapped := p.Keyring.Remove(key); !errors.Is(wrapped, keyring.ErrKeyNotFound) {
		err = errors.Join(err, wrapped)
	}
	return err
}
