package main

import (
	"fmt"
	"math"
	"sync"
)

type order struct {
	ID       string  `json:"order_id"`
	Customer string  `json:"customer"`
	Item     string  `json:"item"`
	Status   string  `json:"status"`
	Total    float64 `json:"total"`
	Refunded float64 `json:"refunded"`
}

// shop stands in for a database. Refunds last only as long as the process.
type shop struct {
	mutex  sync.Mutex // A model may make several calls at once.
	orders []order
}

func newShop() *shop {
	return &shop{orders: []order{
		{ID: "A-1001", Customer: "Ada Okafor", Item: "Desk lamp", Status: "shipped", Total: 49.90},
		{ID: "A-1002", Customer: "Mei Tanaka", Item: "Office chair", Status: "processing", Total: 289},
		{ID: "A-1003", Customer: "Luis Romero", Item: "Keyboard", Status: "delivered", Total: 120.50},
	}}
}

func (s *shop) lookup(id string) (order, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	found, err := s.find(id)
	if err != nil {
		return order{}, err
	}
	return *found, nil
}

func (s *shop) refund(id string, amount float64) (order, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	found, err := s.find(id)
	if err != nil {
		return order{}, err
	}
	amount = toCents(amount)
	if left := toCents(found.Total - found.Refunded); amount <= 0 || amount > left {
		return order{}, fmt.Errorf("the amount must be above 0 and at most the %.2f left to refund on %s", left, id)
	}
	found.Refunded = toCents(found.Refunded + amount)
	return *found, nil
}

func (s *shop) find(id string) (*order, error) {
	for i := range s.orders {
		if s.orders[i].ID == id {
			return &s.orders[i], nil
		}
	}
	return nil, fmt.Errorf("there is no order %q; ask the customer to check the id", id)
}

func toCents(dollars float64) float64 {
	return math.Round(dollars*100) / 100
}
